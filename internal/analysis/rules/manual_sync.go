package rules

import (
	_ "embed"
	"strconv"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/manual-sync.md
var manualSyncDoc string

const manualSyncID = "manual-sync"

const skipReconcile = "argocd.argoproj.io/skip-reconcile"

func manualSync() Rule {
	return Rule{ID: manualSyncID, Doc: manualSyncDoc, Inspect: inspectManualSync, Topics: []string{manualSyncID}}
}

func inspectManualSync(s *Stuck) []Cause {
	if live := s.Snapshot.Home().Object(s.applicationRef()); live != nil && isSkipped(live) {
		return []Cause{{Fault: s.notReconciled(live.Ref), Rank: Supersedes, Explains: anyText}}
	}
	topics := []string{manualSyncID}
	if set := s.App.Set; set != nil && set.Steps == 0 && !s.App.Automated {
		topics = append(topics, "rollout-step") // no RollingSync syncs it either
	}
	if len(s.textsOf(topics...)) == 0 || len(s.Confirmed) > 0 {
		return nil
	}
	message := "automated sync is off for " + s.App.Name + ", and what Git has now waits for a person to sync it"
	if s.Evidence.Detailed && s.Evidence.Phase == "" {
		message = "automated sync is off for " + s.App.Name + ", and nobody has synced it yet"
	}
	fault := s.ofOperation(manualSyncID, manualSyncID, message)
	fault.At = s.settingAnchor("syncPolicy")
	advice := "Review the change with `" + s.AppCommand("diff") + "`, then sync by hand"
	if s.App.Automated {
		advice = "Git has automated sync on, so someone turned it off on the cluster, as for a rollback. Ask why. " + advice
	}
	WithStep(fault, advice, s.SyncCommand())
	rank := Differs
	if s.Evidence.Health == argo.Missing {
		rank = Fails
	}
	return []Cause{{Fault: fault, Rank: rank, Explains: ofTopic(topics...)}}
}

func (s *Stuck) applicationRef() kube.Ref {
	seen := s.liveApp()
	return kube.Ref{Group: argo.Group, Kind: argo.ApplicationKind, Namespace: seen.Namespace, Name: seen.Name}
}

func isSkipped(application *model.LiveObject) bool {
	isSet, err := strconv.ParseBool(application.Body.String("metadata", "annotations", skipReconcile))
	return err == nil && isSet
}

func (s *Stuck) notReconciled(application kube.Ref) *model.Fault {
	fault := s.ofOperation(manualSyncID, "skip-reconcile", "Argo CD neither compares nor syncs "+s.App.Name+
		", because it has the annotation "+skipReconcile+"; its status is from before that")
	fault.At = s.settingAnchor(skipReconcile)
	return WithStep(fault, "Someone chose this, so ask why. To resume, take the annotation out of Git if it is there, "+
		"and off the cluster", kubectlOn("annotate", application)+" "+skipReconcile+"-")
}
