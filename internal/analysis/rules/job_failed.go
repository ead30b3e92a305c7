package rules

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/job-failed.md
var jobFailedDoc string

const jobFailedID = "job-failed"

const jobBackoffTopic = "job-backoff"

func jobFailed() Rule {
	return Rule{ID: jobFailedID, Doc: jobFailedDoc, Explain: explainFailedPod, Inspect: inspectFailedJobs}
}

func explainFailedPod(s *Stuck, symptom model.Symptom) *model.Fault {
	kind := symptom.Subject.Kind
	isJob := kind == "Job" || kind == "CronJob" || s.resultOf(symptom.Subject).HookType != ""
	if symptom.Topic != crashTopic || !isJob {
		return nil
	}
	fault := s.failedJob(symptom)
	if givesExitStatus(symptom) {
		fault.Message += ": " + symptom.Text
	}
	fault.Also = []string{s.Fault(Other, s.App, jobBackoffTopic).ID}
	return fault
}

func inspectFailedJobs(s *Stuck) []Cause {
	var causes []Cause
	for _, symptom := range s.Evidence.Symptoms {
		if s.saysRunFailed(symptom) {
			fault := s.failedJob(symptom)
			if _, reason, hasReason := strings.Cut(symptom.Text, " failed: "); hasReason && symptom.Topic == "degraded" {
				fault.Message += ": " + reason
			}
			causes = append(causes, Cause{Fault: fault, Rank: Unready, Explains: aboutObject(symptom.Subject)})
		}
	}
	return causes
}

// saysRunFailed is true of a Job that has spent its tries, and of anything else that runs to an end and has failed.
func (s *Stuck) saysRunFailed(symptom model.Symptom) bool {
	kind := symptom.Subject.Kind
	isPodHook := kind == "Pod" && s.resultOf(symptom.Subject).HookType != ""
	runsToEnd := isPodHook || kind == "CronJob" || kind == "Workflow"
	return symptom.Topic == jobBackoffTopic || (symptom.Topic == "degraded" && runsToEnd)
}

func (s *Stuck) failedJob(symptom model.Symptom) *model.Fault {
	job, node := s.placed(symptom.Subject), s.NodeNamed(symptom.Subject)
	fault := s.ofOperation(jobFailedID, symptom.Topic, s.NameOf(symptom.Subject)+" ran and failed")
	fault.At = s.anchorOf(job, "")
	isHook := s.resultOf(job).HookType != "" || (node != nil && node.Hook)
	advice := "No sync runs a failed Job again, so once the reason is mended, delete the Job and sync."
	if isHook {
		advice = "The sync stops at this hook, and the next sync runs it again."
	}
	if job.Kind == "CronJob" {
		fault.Message = "the last run of " + job.String() + " failed"
		advice = "The app stays Degraded until a run succeeds; no sync changes that."
		if symptom.Pod == "" {
			return WithStep(fault, advice+" To find the Job whose logs say why", kubectlOn("describe", job))
		}
	}
	deletesItself := node != nil && slices.ContainsFunc(
		[]string{"argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy"},
		func(key string) bool { return strings.Contains(strings.ToLower(node.Object.Annotation(key)), "failed") })
	switch {
	case symptom.Pod != "":
	case deletesItself:
		advice += " Its delete policy removes it when it fails, so follow its logs during the next sync."
	case s.podSpecInGit(job).String("restartPolicy") == "OnFailure" && s.Evidence.Phase != argo.Running:
		advice += " With restartPolicy OnFailure its pod is deleted at the end; Never would keep it."
	}
	return WithStep(fault, advice+" Its logs say why it failed", s.logsCommand(symptom))
}
