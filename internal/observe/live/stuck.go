package live

import (
	"cmp"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// A deadline is how long an app may be unsynced or unhealthy.
type deadline struct {
	now   time.Time
	after time.Duration
}

// passedSince counts from a time. One that is unknown is long ago.
func (d deadline) passedSince(stamp string) bool { return d.now.Sub(parseTime(stamp)) >= d.after }

// isStuck is true of an app that has failed, or has been unwell for too long. e is the evidence of app.
// ownEvents costs a request, and is called only where the status doesn't say since when.
func (d deadline) isStuck(app kube.Fields, e model.Evidence, ownEvents func() []kube.Fields) bool {
	operation := app.Map("status", "operationState")
	created := app.String("metadata", "creationTimestamp")
	deleted := app.String("metadata", "deletionTimestamp")
	hasFailed := e.Phase == argo.Failed || e.Phase == argo.Errored
	switch {
	case e.Recovered:
		return false
	case hasFailed, argo.DecodeApplication(app).Status.Hydration.Failed:
		return true
	case deleted != "":
		return d.passedSince(deleted)
	case e.Phase == argo.Running, e.Phase == argo.Terminating:
		retries, _ := operation.Int("retryCount")
		isLongDegraded := e.Health == argo.Degraded && d.isLongUnhealthy(app, e, ownEvents)
		return retries > 0 || d.passedSince(cmp.Or(operation.String("startedAt"), created)) || isLongDegraded
	case !d.passedSince(created):
		return false
	}
	neverCompared := e.Sync == ""
	return neverCompared || d.isLongUnhealthy(app, e, ownEvents) || d.isLongUnsynced(app, e, ownEvents)
}

func (d deadline) isLongUnhealthy(app kube.Fields, e model.Evidence, ownEvents func() []kube.Fields) bool {
	if e.Health != argo.Degraded && e.Health != argo.Missing && e.Health != argo.Progressing {
		return false
	}
	changed := cmp.Or(
		app.String("status", "health", "lastTransitionTime"),
		app.String("status", "operationState", "finishedAt"),
	)
	if d.passedSince(changed) {
		return true
	}
	if e.Health != argo.Degraded {
		return false
	}
	// A rollout turns Degraded only after it has long been Progressing, and that time counts too.
	lastHealthy := lastEvent(ownEvents(), "Updated health status: Healthy -> ")
	return lastHealthy != "" && d.passedSince(lastHealthy)
}

// isLongUnsynced has to infer, since the status doesn't say when an app went out of sync.
func (d deadline) isLongUnsynced(app kube.Fields, e model.Evidence, ownEvents func() []kube.Fields) bool {
	if e.Sync != argo.OutOfSync && e.Sync != argo.SyncUnknown {
		return false
	}
	if history := app.List("status", "history"); len(history) > 0 {
		if !d.passedSince(history[len(history)-1].String("deployedAt")) {
			return false
		}
	}
	// An app that heals itself again and again is Synced for a moment each time.
	attempts, _ := app.Int("status", "operationState", "operation", "sync", "autoHealAttemptsCount")
	return attempts > 1 || d.passedSince(lastEvent(ownEvents(), "Updated sync status: Synced -> "))
}

// lastEvent returns the time of the latest event whose message starts so, or "".
func lastEvent(events []kube.Fields, start string) string {
	last := ""
	for _, event := range events {
		stamp := event.String("lastTimestamp")
		if strings.HasPrefix(event.String("message"), start) && parseTime(stamp).After(parseTime(last)) {
			last = stamp
		}
	}
	return last
}

func parseTime(stamp string) time.Time {
	t, _ := time.Parse(time.RFC3339, stamp)
	return t
}
