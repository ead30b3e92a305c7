package judge

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// timer is something that happens by the mere passing of time.
type timer struct {
	// due is on the trial's clock.
	due  time.Duration
	fire func()
	// futile marks a retry when two have already failed since the last new fact, and endless one with no limit. One is
	// too few, as a retry that refreshes may only repeat the result of the attempt before it.
	futile, endless bool
}

// clock is the time since the roots were applied, with the waits that were skipped.
func (t *trial) clock() time.Duration { return time.Since(t.began) + t.skipped }

// dueAt converts a real moment to the trial's clock as it stood when the timer of this key was first seen.
func (t *trial) dueAt(key string, moment time.Time) time.Duration {
	if _, seen := t.dues[key]; !seen {
		t.dues[key] = t.clock() + time.Until(moment)
	}
	return t.dues[key]
}

func (t *trial) timers(now *state) []timer {
	return slices.Concat(t.retryTimers(now), t.progressDeadlines(now), t.jobDeadlines(now), t.providerTimers(now))
}

func (t *trial) retryTimers(now *state) []timer {
	var timers []timer
	for _, app := range now.apps {
		if !kubeapi.WaitsToRetry(app) {
			continue
		}
		operation := argo.DecodeApplication(app).Status.Operation
		retry := argo.DefaultRetry()
		if operation.Retry != nil {
			retry = *operation.Retry
		}
		key := fmt.Sprint(kubeapi.UID(app), operation.StartedAt, operation.RetryCount)
		attempts, counted := t.attempts[kubeapi.UID(app)]
		timers = append(timers, timer{
			due:     t.dueAt(key, operation.FinishedAt.Add(waitBefore(retry, operation.RetryCount))),
			fire:    func() { _ = t.api.RetryNow(app) },
			futile:  counted && operation.RetryCount > attempts+1,
			endless: retry.Limit < 0,
		})
	}
	return timers
}

// waitBefore mirrors NextRetryAt in pkg/apis/application/v1alpha1/types.go of Argo CD 3.4.3.
func waitBefore(retry argo.Retry, count int) time.Duration {
	wait := float64(retry.Duration) * math.Pow(float64(retry.Factor), float64(count))
	if retry.MaxDuration > 0 {
		wait = min(wait, float64(retry.MaxDuration))
	}
	return time.Duration(min(wait, float64(365*24*time.Hour)))
}

// countAttempts notes how many attempts each app has begun. Any later one has seen the present facts.
func (t *trial) countAttempts(now *state) {
	for _, app := range now.apps {
		attempts := kubeapi.Number(app, "status", "operationState", "retryCount")
		if !kubeapi.WaitsToRetry(app) {
			attempts++
		}
		t.attempts[kubeapi.UID(app)] = attempts
	}
}

func (t *trial) progressDeadlines(now *state) []timer {
	var timers []timer
	for _, deployment := range now.workloads[kubeapi.Deployments] {
		progress := kubeapi.Condition(deployment, "Progressing")
		since, err := time.Parse(time.RFC3339, progress.String("lastUpdateTime"))
		seconds := kubeapi.Number(deployment, "spec", "progressDeadlineSeconds")
		isRollingOut := progress.String("status") == "True" && progress.String("reason") != "NewReplicaSetAvailable"
		if err != nil || !isRollingOut || seconds == math.MaxInt32 {
			continue
		}
		expire := func() {
			var conditions []any
			for _, condition := range deployment.List("status", "conditions") {
				if condition.String("type") == "Progressing" {
					condition = maps.Clone(condition)
					condition["lastUpdateTime"] = kubeapi.LongAgo
				}
				conditions = append(conditions, condition)
			}
			_ = t.api.PatchStatus(kubeapi.Deployments, deployment, kube.Fields{"conditions": conditions})
		}
		due := t.dueAt(fmt.Sprint(kubeapi.UID(deployment), since), since.Add(time.Duration(seconds)*time.Second))
		timers = append(timers, timer{due: due, fire: expire})
	}
	return timers
}

func (t *trial) jobDeadlines(now *state) []timer {
	var timers []timer
	for _, job := range now.workloads[kubeapi.Jobs] {
		since, err := time.Parse(time.RFC3339, job.String("status", "startTime"))
		seconds, hasDeadline := job.Int("spec", "activeDeadlineSeconds")
		if err != nil || !hasDeadline || len(job.List("status", "conditions")) > 0 {
			continue
		}
		// A Job's start can't be changed. This is the condition that its controller writes first, and then acts on.
		failing := kube.Fields{
			"type": "FailureTarget", "status": "True", "reason": "DeadlineExceeded",
			"message": "Job was active longer than specified deadline",
		}
		timers = append(timers, timer{
			due:  t.dueAt(kubeapi.UID(job), since.Add(time.Duration(seconds)*time.Second)),
			fire: func() { _ = t.api.PatchStatus(kubeapi.Jobs, job, kube.Fields{"conditions": []any{failing}}) },
		})
	}
	return timers
}

// providerTimers are those of the slow Pods that have been created, and of the roots that are applied late.
func (t *trial) providerTimers(now *state) []timer {
	var timers []timer
	for prefix, lift := range t.held {
		isSlow := func(pod kube.Fields) bool { return strings.HasPrefix(kubeapi.Key(pod), prefix) }
		if !slices.ContainsFunc(now.pods, isSlow) {
			continue
		}
		release := func() {
			lift()
			delete(t.held, prefix)
			t.noteNews()
		}
		timers = append(timers, timer{due: t.dueAt("pods "+prefix, time.Now().Add(t.Slow[prefix])), fire: release})
	}
	for _, root := range t.pending {
		if due := t.Late[kubeapi.Name(root)]; due > 0 && t.refusals[kubeapi.RefOf(root)] == "" {
			timers = append(timers, timer{due: due, fire: t.applyRoots})
		}
	}
	return timers
}

// nextDue returns when the next thing happens. It is false if nothing that is left could bring anything new.
func nextDue(timers []timer) (time.Duration, bool) {
	next := time.Duration(math.MaxInt64)
	worthWaiting := false
	for _, each := range timers {
		worthWaiting = worthWaiting || !each.futile
		// Futile retries with a limit are still played, as it matters whether any are left when a provider comes.
		if !each.futile || !each.endless {
			next = min(next, each.due)
		}
	}
	return next, worthWaiting
}
