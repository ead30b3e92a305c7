package rules

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/stale-sync.md
var staleSyncDoc string

const staleSyncID = "stale-sync"

func staleSync() Rule { return Rule{ID: staleSyncID, Doc: staleSyncDoc, Inspect: inspectStaleSync} }

func inspectStaleSync(s *Stuck) []Cause {
	operation := s.liveApp().Status.Operation
	takesNewCommit := operation.Retry != nil && operation.Retry.Refresh && strings.Contains(operation.Message, "Retrying")
	// What the checkout still has wrong is the cause, and its advice says to terminate the sync afterwards.
	stillWrong := len(s.Confirmed) > 0 || slices.ContainsFunc(s.Evidence.Symptoms, s.outlivesCommit)
	if s.Evidence.Phase != argo.Running || !s.Evidence.Stale || takesNewCommit || stillWrong {
		return nil
	}
	topic, waitsFor := "stale-sync", ""
	if symptoms := s.Evidence.Symptoms; len(symptoms) > 0 {
		topic = symptoms[0].Topic
		waitsFor = ", where it keeps failing"
		if at := slices.IndexFunc(symptoms, func(s model.Symptom) bool { return s.Sign == model.SignWaiting }); at >= 0 {
			waitsFor = ", where it waits for " + s.NameOf(symptoms[at].Subject)
		}
	}
	held, newer := s.revisionsApart()
	fault := s.ofOperation(staleSyncID, topic,
		"the running sync holds "+held+waitsFor+"; "+newer+" can't be applied until that sync ends")
	then := "automated sync then applies what Git has now"
	if !s.App.Automated {
		then = "then sync the app by hand"
	}
	WithStep(fault, "A sync keeps the revision that it began with, so no commit reaches it. Terminate it, and "+then,
		argo.TerminateCommand(s.cliName()))
	return []Cause{{Fault: fault, Rank: Supersedes, Explains: anyText}}
}

func (s *Stuck) revisionsApart() (held, newer string) {
	status := s.liveApp().Status
	for i, revision := range status.Operation.Revisions {
		if i < len(status.Revisions) && status.Revisions[i] != revision {
			return "the older revision " + shortRevision(revision), "revision " + shortRevision(status.Revisions[i])
		}
	}
	if status.SourceChanged {
		return "an older revision of the Application's source settings", "the new settings"
	}
	return "an older revision", "the newer one"
}

func shortRevision(revision string) string {
	const commitLength, shortLength = 40, 7
	if len(revision) >= commitLength && strings.Trim(revision, "0123456789abcdef") == "" {
		return revision[:shortLength]
	}
	return revision
}

// outlivesCommit reports whether the newer commit plainly leaves a symptom's cause as it is.
func (s *Stuck) outlivesCommit(symptom model.Symptom) bool {
	troubled := symptom.Troubled()
	if image := imageIn(symptom); image != "" {
		hasImage := func(container kube.Fields) bool { return container.String("image") == image }
		return slices.ContainsFunc(s.containersInGit(troubled), hasImage)
	}
	// No other object's change gets a child app going, or a pod its memory or a node.
	restsOnItself := troubled.Is(argo.Group, argo.ApplicationKind) || symptom.Topic == memoryTopic ||
		symptom.Topic == unschedulableID
	if resource, _ := s.listed(troubled); restsOnItself && resource.Status == argo.Synced && !resource.Hook {
		return !s.isRecoveredChild(resource.Ref)
	}
	namesCause := symptom.Sign == model.SignNotOrdering || symptom.Topic == suspendedTopic
	return namesCause && s.Evidence.Sync == argo.Synced && s.resultOf(troubled).HookType == ""
}

func (s *Stuck) isRecoveredChild(ref kube.Ref) bool {
	child, _ := s.Snapshot.Application(ref.Namespace, ref.Name)
	isWell := child.Status.Health == argo.Healthy && child.Status.Sync == argo.Synced
	return ref.Is(argo.Group, argo.ApplicationKind) && isWell
}
