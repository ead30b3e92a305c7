package live

import (
	"cmp"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// recentEvent is longer than the slowest back-off of a controller, so a fault that lasts has an event within it.
const recentEvent = 20 * time.Minute

// An observation is what the Application itself doesn't hold.
type observation struct {
	// health is that of the app's own objects, which Argo CD 3 keeps out of the Application.
	health  map[kube.Ref]kube.Fields
	remarks []remark
}

// A remark is an event, or the health message of a pod.
type remark struct {
	// about is the object in Git that the remark concerns: for a pod, its workload. It is zero for the Application.
	about kube.Ref
	text  string
	// lastSeen is zero for what holds now.
	lastSeen time.Time
}

// isTrouble takes warnings, and the one hang that Kubernetes calls normal.
func isTrouble(event kube.Fields) bool {
	return event.String("type") == "Warning" || event.String("reason") == "WaitForFirstConsumer"
}

func (o *observation) addEvent(event kube.Fields, about kube.Ref) {
	if !isTrouble(event) {
		return
	}
	stamp := cmp.Or(
		event.String("series", "lastObservedTime"),
		event.String("lastTimestamp"),
		event.String("eventTime"),
		event.String("metadata", "creationTimestamp"),
	)
	o.remarks = append(o.remarks, remark{about, event.String("message"), parseTime(stamp)})
}

func (o observation) evidence(app kube.Fields, now time.Time) model.Evidence {
	healthy := map[kube.Ref]bool{}
	for _, resource := range app.List("status", "resources") {
		ref := refOf(resource)
		if health := o.health[ref]; health != nil {
			resource["health"] = health
		}
		healthy[ref] = argo.Health(resource.String("health", "status")) == argo.Healthy
	}
	e := freshEvidence(app)
	started := parseTime(app.String("status", "operationState", "startedAt"))
	slices.SortFunc(o.remarks, func(a, b remark) int {
		return cmp.Or(cmp.Compare(a.about.String(), b.about.String()), cmp.Compare(a.text, b.text))
	})
	for _, r := range o.remarks {
		inOperation := !started.IsZero() && e.Phase != argo.Succeeded && !r.lastSeen.Before(started)
		// An Application's own events repeat its operations' messages, so older ones tell of faults that have passed.
		current := r.about != kube.Ref{} && (r.lastSeen.IsZero() || now.Sub(r.lastSeen) <= recentEvent)
		if (inOperation || current) && !healthy[r.about] {
			e.Symptoms = evidence.Merge(e.Symptoms, evidence.Recognise(r.text, r.about))
		}
	}
	return e
}

func refOf(resource kube.Fields) kube.Ref {
	return kube.Ref{
		Group:     resource.String("group"),
		Kind:      resource.String("kind"),
		Namespace: resource.String("namespace"),
		Name:      resource.String("name"),
	}
}
