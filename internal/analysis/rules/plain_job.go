package rules

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/plain-job.md
var plainJobDoc string

const (
	plainJobID = "plain-job"
	ttlField   = "ttlSecondsAfterFinished"
	// minHookTTL is the least time, in seconds, for which a hook must stay so that Argo CD is sure to see it finish.
	minHookTTL = 60
)

func plainJob() Rule {
	mayEdit := []kube.Path{
		kube.AnnotationPath(argo.HookAnnotation), kube.AnnotationPath(argo.DeletePolicyAnnotation), {"spec", ttlField},
	}
	return Rule{
		ID: plainJobID, Doc: plainJobDoc, Inspect: inspectPlainJobs,
		Cure: Cure{MayEdit: Limits{Fields: mayEdit}, Plans: makeJobAHook, AfterMerge: stepsAfterHook},
	}
}

func isPlainJob(node *model.Node) bool { return node.Ref.Is("batch", "Job") && !node.Hook }

func inspectPlainJobs(s *Stuck) []Cause {
	var causes []Cause
	for node := range s.manifestsOf(s.App) {
		if !isPlainJob(node) {
			continue
		}
		if cause, isEdited := s.editedJob(node); isEdited {
			causes = append(causes, cause)
		} else if cause, isExpired := s.expiredJob(node); isExpired {
			causes = append(causes, cause)
		}
	}
	return causes
}

func (s *Stuck) editedJob(job *model.Node) (Cause, bool) {
	refuses := func(symptom model.Symptom) bool {
		return symptom.Subject.Name != "" && ofTopicAbout(immutableTopic, job.Ref)(symptom)
	}
	if !slices.ContainsFunc(s.Evidence.Symptoms, refuses) || s.isPastError(job.Ref) || isReplacedByForce(job) {
		return Cause{}, false
	}
	fault := s.plainJobFault(job, kube.Path{"spec", "template"})
	fault.Message = job.Ref.String() + " was edited after it ran, and a Job's template is immutable"
	fault.Advice = "To run it just once more instead, delete the old one and sync: `" +
		kubectlDeleteCommand(job.Ref) + "`."
	return Cause{Fault: fault, Rank: Fails, Explains: refuses}, true
}

func (s *Stuck) expiredJob(job *model.Node) (Cause, bool) {
	ttl, hasTTL := job.Object.Body.Int("spec", ttlField)
	e := s.Evidence
	if !hasTTL || e.Sync != argo.OutOfSync || s.seenLive(job.Ref) != nil {
		return Cause{}, false
	}
	fault := s.plainJobFault(job, kube.Path{"spec", ttlField})
	fault.Message = fmt.Sprintf("%s is an ordinary object with %s, so it is deleted %d s after each run, and the app "+
		"then lacks it", job.Ref, ttlField, ttl)
	fault.Advice = "To run it only once instead, remove " + ttlField + ", so that the finished Job stays."
	isAbsent := slices.Contains(e.OutOfSync, job.Ref) && !slices.Contains(e.Live, job.Ref)
	switch {
	case e.Phase == argo.Succeeded && (isAbsent || s.isOnlyMissing(job)) && s.wasApplied(job):
		return Cause{Fault: fault, Rank: Fails, Explains: ofTopicAbout("perpetual-diff", job.Ref)}, true
	case len(e.Symptoms) == 0 && (!e.Detailed || isAbsent):
		return Cause{Fault: fault, Rank: Suspected, Explains: ofTopic()}, true
	}
	return Cause{}, false
}

// isOnlyMissing is for a status without the health of each object, in which a Job that was applied seems to be live.
// A live Job can't differ after a sync that succeeded, unless a webhook changes it.
func (s *Stuck) isOnlyMissing(job *model.Node) bool {
	app, _ := s.Snapshot.ApplicationOf(s.App)
	hasHealth := slices.ContainsFunc(app.Status.Resources, func(r argo.ResourceStatus) bool {
		return r.Ref == job.Ref && r.Health != "" && r.Health != argo.Missing
	})
	return slices.Contains(s.Evidence.OutOfSync, job.Ref) && !hasHealth
}

// wasApplied tells a Job that is gone from one that a later commit has added.
func (s *Stuck) wasApplied(job *model.Node) bool {
	app, _ := s.Snapshot.ApplicationOf(s.App)
	return !s.Evidence.Stale || slices.ContainsFunc(app.Status.Operation.Results, func(r argo.ResourceResult) bool {
		return r.Ref == job.Ref && r.Status == argo.ResultSynced
	})
}

func (s *Stuck) plainJobFault(job *model.Node, at kube.Path) *model.Fault {
	fault := s.objectFault(plainJobID, job, at)
	// An app of hooks alone is always Synced, so nothing would ever run them.
	fault.Curable = slices.ContainsFunc(s.Graph.Nodes[s.App], func(node *model.Node) bool {
		return !node.Hook && !isPlainJob(node)
	})
	return fault
}

func makeJobAHook(_ *Pass, fault *model.Fault) []plan.Plan {
	app, job := fault.App, fault.At.Object
	changes := plan.SetHook(app, job, argo.Sync)
	changes[0].SideEffect += ", so it must be safe to repeat; a change to the Job alone no longer starts a sync"
	changes = append(changes, model.Change{
		App: app, Object: job, Path: kube.AnnotationPath(argo.DeletePolicyAnnotation), Value: "BeforeHookCreation",
		What: "have each sync replace the last run of " + job.String(),
	})
	if ttl, hasTTL := job.Body.Int("spec", ttlField); hasTTL && ttl < minHookTTL {
		changes = append(changes, model.Change{
			App: app, Object: job, Op: model.Remove, Path: kube.Path{"spec", ttlField},
			What: "keep " + job.String() + " until Argo CD has seen it finish",
		})
	}
	return []plan.Plan{plan.Of("make "+job.String()+" a hook that each sync makes anew", changes...)}
}

// stepsAfterHook adds a sync where none would start: the live Job only awaits pruning once its manifest is a hook.
func stepsAfterHook(fault *model.Fault, changes []model.Change) []model.Action {
	steps := stepsAfterRefusal(fault, changes)
	app := fault.App
	if !app.Automated || argo.DecodeApplication(app.Object.Body).Spec.Prune {
		return steps
	}
	return append(steps, model.Action{
		Why:     "The app doesn't prune by itself, so the old Job starts no sync. Sync it once.",
		Command: argo.SyncCommand(app.Name),
	})
}
