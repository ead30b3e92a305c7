package rules

import (
	_ "embed"

	"github.com/syncmend/syncmend/internal/argo"
)

//go:embed pages/manual-sync.md
var manualSyncDoc string

const manualSyncID = "manual-sync"

func manualSync() Rule {
	return Rule{ID: manualSyncID, Doc: manualSyncDoc, Inspect: inspectManualSync, Topics: []string{manualSyncID}}
}

func inspectManualSync(s *Stuck) []Cause {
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
