package rules

import (
	_ "embed"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

//go:embed pages/lost-hook.md
var lostHookDoc string

const lostHookID = "lost-hook"

// hookGrace is how long a new hook may take to show in the app's status.
const hookGrace = 10 * time.Minute

func lostHook() Rule { return Rule{ID: lostHookID, Doc: lostHookDoc, Inspect: inspectLostHooks} }

func inspectLostHooks(s *Stuck) []Cause {
	started := s.liveApp().Status.Operation.StartedAt
	waited := s.timeSeen().Sub(started)
	if s.Evidence.Phase != argo.Running || started.IsZero() || waited < hookGrace {
		return nil
	}
	for _, symptom := range s.textsOf("waiting-hook") {
		hook := s.placed(symptom.Subject)
		state := s.hookState(hook)
		if state == "" {
			continue
		}
		fault := s.ofOperation(lostHookID, symptom.Topic,
			"the sync has waited "+text.Duration(waited.Round(time.Minute))+" for "+s.NameOf(symptom.Subject)+", "+state)
		fault.At = s.anchorOf(hook, argo.HookAnnotation)
		WithStep(fault, s.whyHookWasLost(hook)+"No retry ends a wait. Terminate the sync, and sync again",
			argo.TerminateCommand(s.cliName()))
		return []Cause{{Fault: fault, Rank: Unready, Explains: aboutObject(hook)}}
	}
	return nil
}

// hookState says why nothing will end the wait for a hook, or is empty.
func (s *Stuck) hookState(hook kube.Ref) string {
	_, isListed := s.listed(hook)
	live := s.onCluster(hook)
	hasTrouble := slices.ContainsFunc(s.Evidence.Symptoms, func(symptom model.Symptom) bool {
		return aboutObject(hook)(symptom) && !saysOnlyThatItWaits(symptom)
	})
	switch {
	case live != nil && hook.Kind == "Job" && kube.IsReady(live.Body):
		return "which has completed"
	case live != nil || hasTrouble:
		return ""
	case s.Snapshot.Of(s.App).Absent(hook):
		return "which is no longer on the cluster"
	case !isListed && len(s.liveApp().Status.Resources) > 0 && len(s.Snapshot.Of(s.App).Pods(hook)) == 0:
		return "which the status no longer lists among the live objects"
	}
	return ""
}

func (s *Stuck) whyHookWasLost(hook kube.Ref) string {
	if node := s.NodeNamed(hook); node != nil && node.Object.Body.Get("spec", "ttlSecondsAfterFinished") != nil {
		return "Its ttlSecondsAfterFinished can delete it before Argo CD sees it finish; use a hook-delete-policy instead. "
	}
	if hook.Kind != "Job" && hook.Kind != "Pod" && hook.Kind != "Workflow" {
		return "A hook is deleted and made again on each sync, so this " + hook.Kind + " is better an ordinary object " +
			"in an early wave. "
	}
	return ""
}
