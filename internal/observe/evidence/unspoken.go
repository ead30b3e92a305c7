package evidence

import (
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// unspoken finds a trouble that no condition or event words. A well app can have one too, so it counts only where
// nothing else gives a reason.
func (r reading) unspoken(owner kube.Ref, made []kube.Ref) []model.Symptom {
	if live := r.cluster.Find(owner, owner.Namespace); live != nil && lastRunFailed(live) {
		symptom := unready(owner, "has not completed its last run")
		symptom.Topic = "degraded"
		return []model.Symptom{symptom}
	}
	for _, ref := range made {
		if pod := r.cluster.Object(ref); pod != nil && ref.Kind == "Pod" && r.isLongTerminating(pod) {
			return []model.Symptom{reportedFor(unready(ref, "is stuck in Terminating"+heldBy(pod)), owner, ref)}
		}
	}
	return nil
}

// lastRunFailed compares a CronJob's times, which are in UTC and so sort as text.
func lastRunFailed(live *model.LiveObject) bool {
	status := live.Body.Map("status")
	succeeded := status.String("lastSuccessfulTime")
	isBehind := succeeded != "" && succeeded < status.String("lastScheduleTime")
	return live.Is("batch", "CronJob") && isBehind && len(status.List("active")) == 0
}

func (r reading) isLongTerminating(pod *model.LiveObject) bool {
	due, err := time.Parse(time.RFC3339, pod.Body.String("metadata", "deletionTimestamp"))
	return err == nil && r.now().Sub(due) > recentEvent
}

func heldBy(pod *model.LiveObject) string {
	if finalizers := pod.Body.Strings("metadata", "finalizers"); len(finalizers) > 0 {
		return ", held by finalizer " + strings.Join(finalizers, ", ")
	}
	return ""
}
