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
	if len(s.textsOf(manualSyncID)) == 0 || len(s.Confirmed) > 0 {
		return nil
	}
	message := "automated sync is off, and what Git has now waits for a person to sync it"
	if s.Evidence.Detailed && s.Evidence.Phase == "" {
		message = "automated sync is off, and nobody has synced the app yet"
	}
	fault := s.ofOperation(manualSyncID, manualSyncID, message)
	fault.At = s.settingAnchor("syncPolicy")
	advice := "Review the change with `" + s.argocd("diff") + "`, then sync by hand"
	if s.App.Automated {
		advice = "Git has automated sync on, so someone turned it off on the cluster, as for a rollback. Ask why. " + advice
	}
	WithStep(fault, advice, s.SyncCommand())
	rank := Differs
	if s.Evidence.Health == argo.Missing {
		rank = Fails
	}
	return []Cause{{Fault: fault, Rank: rank}}
}
