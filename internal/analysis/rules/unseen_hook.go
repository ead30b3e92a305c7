package rules

import (
	"path"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// suspectHeldBackHook is for an app that wasn't rendered. Argo CD doesn't wait for the last step. So if everything is
// applied and the sync still waits for a workload, a hook is yet to run.
func suspectHeldBackHook(s *Stuck) []Cause {
	waitsWithAllApplied := s.Evidence.Sync == argo.Synced && s.Evidence.Phase == argo.Running
	unseen := slices.IndexFunc(s.App.Gaps, func(gap model.Gap) bool { return !gap.Covered && !gap.Broken })
	waiting := slices.IndexFunc(s.Evidence.Symptoms, func(symptom model.Symptom) bool {
		return symptom.Sign == model.SignWaiting && symptom.Subject.GroupKind().IsWorkload()
	})
	if !waitsWithAllApplied || unseen < 0 || waiting < 0 {
		return s.suspectUnappliedAccount()
	}
	workload := s.Evidence.Symptoms[waiting].Subject.String()
	message := "everything is applied and the sync still waits for " + workload + ", so it most likely holds back a " +
		"PostSync hook, such as a post-install migration. If the pods wait for that hook, neither ever finishes"
	advice := "See what the pods' init containers wait for. If it is the hook's work, run that Job as a Sync hook, in " +
		"the wave of the workloads or before it."
	if remote := s.App.Gaps[unseen].Remote; remote != nil {
		advice += documentedHookValues(path.Base(remote.Chart))
	}
	advice += " Then terminate the running sync: " + argo.TerminateCommand(s.App.Name)
	fault := s.Advised("hook-deadlock", model.Unknown, "held-back-hook", message, advice)
	fault.Next = argo.TerminateCommand(s.App.Name)
	// Such pods wait in an init container, which gives up and is started again.
	waitsInInit := func(symptom model.Symptom) bool {
		isOfPod := symptom.Topic == crashTopic || symptom.Sign == model.SignUnready
		return isOfPod && mentions(symptom, "Init:", "init container")
	}
	return []Cause{{Fault: fault, Rank: Suspected, Explains: waitsInInit}}
}

// documentedHookValues gives the cure that a chart's makers document, for the charts whose pods wait for a migration.
func documentedHookValues(chart string) string {
	switch chart {
	case "airflow":
		return " In Apache's chart, set migrateDatabaseJob.useHelmHooks and createUserJob.useHelmHooks to false, and put " +
			"`argocd.argoproj.io/hook: Sync` in migrateDatabaseJob.jobAnnotations."
	case "openfga":
		return " In this chart, datastore.migrationType: initContainer runs the migration without a hook."
	}
	return ""
}
