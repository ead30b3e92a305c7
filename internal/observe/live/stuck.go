package live

import (
	"cmp"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// isStuck passes over a sync that is under way and has not failed, although its app is OutOfSync meanwhile.
// e is the evidence of app, which holds the times.
func isStuck(app kube.Fields, e model.Evidence, now time.Time, stuckAfter time.Duration) bool {
	operation := app.Map("status", "operationState")
	// overdue counts from the first of the times that is set.
	overdue := func(stamps ...string) bool { return now.Sub(parseTime(cmp.Or(stamps...))) >= stuckAfter }
	created := app.String("metadata", "creationTimestamp")
	switch {
	case e.Recovered:
		return false
	case e.Health == argo.Degraded, e.Phase == argo.Failed, e.Phase == argo.Errored:
		return true
	case e.Phase == argo.Running, e.Phase == argo.Terminating:
		retries, _ := operation.Int("retryCount")
		return retries > 0 || overdue(operation.String("startedAt"), created)
	case e.Sync == argo.OutOfSync, e.Sync == argo.SyncUnknown, e.Health == argo.Missing:
		return true
	case e.Health == argo.Progressing:
		return overdue(app.String("status", "health", "lastTransitionTime"), operation.String("finishedAt"), created)
	}
	neverCompared := e.Sync == ""
	return neverCompared && overdue(created)
}

func parseTime(stamp string) time.Time {
	t, _ := time.Parse(time.RFC3339, stamp)
	return t
}
