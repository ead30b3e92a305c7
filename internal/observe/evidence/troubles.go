package evidence

import (
	"cmp"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// WithTroubles adds to a stuck app's evidence what its live objects say of themselves: the states of their pods, their
// conditions and their events. Each symptom, old or new, is then about the app's own object and not about its pod.
func WithTroubles(e model.Evidence, snapshot *model.Snapshot, app *model.App) model.Evidence {
	seen, _ := snapshot.ApplicationOf(app)
	r := reading{Evidence: e, cluster: snapshot.Of(app), status: seen.Status, own: OwnObjects(e, app)}
	for _, result := range seen.Status.Operation.Results {
		r.own = append(r.own, result.Ref)
	}
	var found []model.Symptom
	made := r.madeByEach()
	for _, owner := range r.unwell() {
		found = Merge(found, r.troublesOf(owner, made[owner]))
		e.SawEvents = e.SawEvents || len(made[owner]) > 0
	}
	if len(found) == 0 && !slices.ContainsFunc(e.Symptoms, givesReason) {
		for _, owner := range r.unwell() {
			found = Merge(found, r.unspoken(owner, made[owner]))
		}
	}
	var known []model.Symptom
	for _, symptom := range e.Symptoms {
		symptom = ofOwner(symptom, r.own)
		// The failing pod of a neighbour in the namespace is no cause, once the app's own objects give one.
		about := symptom.Troubled()
		_, isOwn := kube.MakerAmong(r.own, about)
		if isOfNeighbour := about.Kind == "Pod" && !isOwn; !isOfNeighbour || len(found) == 0 {
			known = Merge(known, []model.Symptom{symptom})
		}
	}
	// A pod's state says more than an event about it, so it goes first where both tell of one fault.
	isFromPod := func(s model.Symptom) bool { return s.Container != "" }
	for _, symptom := range found {
		at := slices.IndexFunc(known, func(k model.Symptom) bool { return repeats(k, symptom) })
		if at >= 0 && isFromPod(symptom) {
			known[at] = symptom
		}
	}
	// An autoscaler without metrics matters only where Argo CD has made the app unhealthy for it.
	e.Symptoms = slices.DeleteFunc(Merge(known, found), func(s model.Symptom) bool {
		return s.Topic == topicNoMetrics && e.Health == argo.Healthy
	})
	return e
}

func givesReason(s model.Symptom) bool { return s.Sign != model.SignWaiting }

// OwnObjects lists the objects that an app renders or that its status lists, in the namespaces where they land.
func OwnObjects(e model.Evidence, app *model.App) []kube.Ref {
	own := slices.Concat(e.Live, e.OutOfSync)
	for _, symptom := range e.Symptoms {
		if symptom.Sign == model.SignWaiting && symptom.Subject.Namespace != "" {
			own = append(own, symptom.Subject)
		}
	}
	for _, object := range app.Objects {
		ref := object.Ref
		if !kube.LooksClusterScoped(ref.Kind) {
			ref.Namespace = cmp.Or(ref.Namespace, e.Namespace, app.Namespace)
		}
		own = append(own, ref)
	}
	return own
}

// ofOwner turns a symptom of a pod or a ReplicaSet into one of the workload that made it.
func ofOwner(s model.Symptom, own []kube.Ref) model.Symptom {
	about := s.Troubled()
	about.Name = withoutHookSuffix(about.Name)
	if owner, found := kube.MakerAmong(own, about); found && owner.Kind != about.Kind {
		return reportedFor(s, owner, s.Troubled())
	}
	return s
}

func reportedFor(s model.Symptom, owner, reporter kube.Ref) model.Symptom {
	owner.Name = withoutHookSuffix(owner.Name)
	if reporter.Kind == "Pod" {
		s.Pod = reporter.Name
	}
	if s.Topic == topicMissingKey {
		s.Reader = owner
	} else if s.Subject.Name == "" || s.Subject.Kind == reporter.Kind {
		s.Subject = owner
	}
	return s
}

// A reading is of one app's objects on one cluster.
type reading struct {
	model.Evidence
	cluster *model.Snapshot
	status  argo.Status
	own     []kube.Ref
}

// unwell lists the app's objects that may be why it is stuck. Argo CD's own verdict on an object outranks ours.
func (r reading) unwell() []kube.Ref {
	if r.cluster == nil {
		return nil
	}
	health := map[kube.Ref]argo.Health{}
	isHook := map[kube.Ref]bool{}
	for _, resource := range r.status.Resources {
		health[resource.Ref] = resource.Health
		isHook[resource.Ref] = resource.Hook
	}
	isPending := map[kube.Ref]bool{}
	for _, result := range r.status.Operation.Results {
		isHook[result.Ref] = result.HookType != ""
		isPending[result.Ref] = result.HookPhase != argo.Succeeded && operationUnfinished(r.Evidence)
	}
	var unwell []kube.Ref
	isDone := map[kube.Ref]bool{}
	for _, ref := range r.own {
		live := r.cluster.Find(ref, ref.Namespace)
		isFine := r.Health == argo.Healthy || health[ref] == argo.Healthy
		if isHook[ref] {
			// Hooks don't count towards health, and one of an earlier sync may be left behind.
			isFine = !isPending[ref]
		}
		if live != nil && !isHook[ref] {
			isFine = isFine || live.Health == argo.Healthy
		}
		if live != nil && kube.IsReady(live.Body) && !r.isSuspended(live) {
			isFine = true
		}
		// A child app is diagnosed by itself, and a CronJob keeps its failed runs.
		isOwnMatter := ref.Is(argo.Group, argo.ApplicationKind) || (ref.Kind == "CronJob" && r.Health != argo.Degraded)
		if !isFine && !isOwnMatter && !isDone[ref] {
			unwell = append(unwell, ref)
		}
		isDone[ref] = true
	}
	return unwell
}

func (r reading) isSuspended(live *model.LiveObject) bool {
	isPaused := kube.PausedBy(live.Body) != "" || len(live.Body.List("status", "pauseConditions")) > 0
	return live.Health == argo.Suspended || (isPaused && r.Health == argo.Suspended)
}

// madeByEach finds what each of the app's objects has made, as far as that was seen or has events.
func (r reading) madeByEach() map[kube.Ref][]kube.Ref {
	made := map[kube.Ref][]kube.Ref{}
	isPlaced := map[kube.Ref]bool{}
	var namespaces []string
	for _, owner := range r.own {
		isPlaced[owner] = true
		namespaces = append(namespaces, owner.Namespace)
	}
	for _, owner := range r.own {
		for _, object := range r.cluster.Owned(owner) {
			if !isPlaced[object.Ref] {
				isPlaced[object.Ref] = true
				made[owner] = append(made[owner], object.Ref)
			}
		}
	}
	slices.Sort(namespaces)
	for _, namespace := range slices.Compact(namespaces) {
		for _, ref := range r.podsAndReplicaSets(namespace) {
			if isPlaced[ref] {
				continue
			}
			isPlaced[ref] = true
			if owner, found := kube.MakerAmong(r.own, r.nearestKnown(ref)); found {
				made[owner] = append(made[owner], ref)
			}
		}
	}
	return made
}

func (r reading) podsAndReplicaSets(namespace string) []kube.Ref {
	if namespace == "" {
		return nil
	}
	var refs []kube.Ref
	for _, object := range slices.Concat(
		r.cluster.List("", "Pod", namespace), r.cluster.List("apps", "ReplicaSet", namespace),
		r.cluster.List("", "Event", namespace), r.cluster.List("events.k8s.io", "Event", namespace),
	) {
		ref := object.Ref
		if object.IsEvent() {
			ref = object.AsEvent().About
		}
		if ref.Kind == "Pod" || ref.Kind == "ReplicaSet" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// nearestKnown is an object's owner, whose name says more of who made it, or else the object.
func (r reading) nearestKnown(ref kube.Ref) kube.Ref {
	if object := r.cluster.Object(ref); object != nil && len(object.Owners()) > 0 {
		return object.Owners()[0]
	}
	return ref
}

// troublesOf reads one object of the app, and all that it has made.
func (r reading) troublesOf(owner kube.Ref, made []kube.Ref) []model.Symptom {
	sawPods := slices.ContainsFunc(made, func(ref kube.Ref) bool {
		return ref.Kind == "Pod" && r.cluster.Object(ref) != nil
	})
	made = slices.Clone(made)
	if kube.PodSpecPath(owner.GroupKind()) == nil {
		// In a chain of custom resources, each only says that it waits for the next.
		slices.SortStableFunc(made, func(a, b kube.Ref) int {
			return len(Lineage(r.cluster, b)) - len(Lineage(r.cluster, a))
		})
	}
	var list []model.Symptom
	for _, ref := range append(made, owner) {
		live := r.cluster.Object(ref)
		if ref == owner {
			live = r.cluster.Find(ref, ref.Namespace)
		}
		// A Job's pods may be deleted when it fails. Any other pod that is gone has been replaced.
		isReplaced := live == nil && ref.Kind == "Pod" && owner.Kind != "Job" && (sawPods || r.cluster.Absent(ref))
		isSettled := live != nil && ref != owner && (r.isSteady(live) || isBeingDeleted(live))
		if isReplaced || isSettled || r.isSucceededByTrouble(live, made) {
			continue
		}
		for _, symptom := range Merge(r.stateOf(live, ref == owner), r.eventsOf(ref)) {
			list = Merge(list, []model.Symptom{reportedFor(symptom, owner, ref)})
		}
		if live != nil && ref.Kind == "Pod" {
			list = Merge(list, r.claimTroubles(live))
		}
	}
	return list
}

// isSteady is false of a pod that is ready only between two crashes.
func (r reading) isSteady(live *model.LiveObject) bool {
	containers := live.Body.List("status", "containerStatuses")
	return kube.IsReady(live.Body) && !slices.ContainsFunc(containers, r.keepsRestarting)
}

func (r reading) keepsRestarting(container kube.Fields) bool {
	const fewestRestarts = 3
	restarts, _ := container.Int("restartCount")
	ended, err := time.Parse(time.RFC3339, container.String("lastState", "terminated", "finishedAt"))
	return restarts >= fewestRestarts && err == nil && !r.now().IsZero() && r.now().Sub(ended) <= recentEvent
}

// now is when the evidence was true, or zero.
func (r reading) now() time.Time {
	if !r.cluster.TakenAt.IsZero() {
		return r.cluster.TakenAt
	}
	return r.status.ReconciledAt
}

func isBeingDeleted(live *model.LiveObject) bool {
	return live.Body.String("metadata", "deletionTimestamp") != ""
}

// claimTroubles reads a pod's claims, which the app doesn't list if a StatefulSet made them.
func (r reading) claimTroubles(pod *model.LiveObject) []model.Symptom {
	var list []model.Symptom
	for _, volume := range pod.Body.List("spec", "volumes") {
		name := volume.String("persistentVolumeClaim", "claimName")
		ref := kube.Ref{Kind: "PersistentVolumeClaim", Namespace: pod.Namespace, Name: name}
		if claim := r.cluster.Object(ref); name != "" && (claim == nil || !kube.IsReady(claim.Body)) {
			list = Merge(list, Merge(r.stateOf(claim, true), r.eventsOf(ref)))
		}
	}
	return list
}

// eventsOf reads the events that still hold. The text of an unknown warning is kept, as the object's own reason.
func (r reading) eventsOf(about kube.Ref) []model.Symptom {
	var list []model.Symptom
	for _, event := range r.cluster.Events(about) {
		claimWaits := []string{"WaitForFirstConsumer", "FailedBinding", "ExternalProvisioning"}
		isTrouble := event.Warning || slices.Contains(claimWaits, event.Reason)
		if !isTrouble || !r.isCurrent(event) || hasOutlived(r.cluster.Object(about), event) {
			continue
		}
		symptoms := Recognise(event.Message, about)
		if symptoms == nil {
			symptoms = []model.Symptom{unready(about, "reports "+event.Reason+": "+event.Message)}
		}
		list = Merge(list, symptoms)
	}
	return list
}

func (r reading) isCurrent(event model.Event) bool {
	started := r.status.Operation.StartedAt
	isOfLastSync := !started.IsZero() && !event.LastSeen.Before(started)
	return event.LastSeen.IsZero() || isOfLastSync || r.now().Sub(event.LastSeen) <= recentEvent
}

// unready is an object's own reason, in words that no pattern knows.
func unready(object kube.Ref, reason string) model.Symptom {
	return model.Symptom{
		Sign: model.SignUnready, Topic: topicUnready, Subject: object,
		Text: text.Shorten(object.String()+" "+oneLine(clean(reason)), maxSymptomText),
	}
}

func suspended(object kube.Ref, reason string) model.Symptom {
	symptom := unready(object, withReason("is Suspended", reason))
	symptom.Topic = topicSuspended
	return symptom
}

func withReason(state, reason string) string {
	if reason == "" {
		return state
	}
	return state + ": " + reason
}
