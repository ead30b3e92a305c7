package model

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// Snapshot is what was seen of a running cluster. A nil or zero Snapshot knows nothing, and every lookup works on it.
//
// An object that it doesn't hold is unseen. Only [Snapshot.Absent] says that one doesn't exist.
// The Snapshot itself is the cluster on which Argo CD runs. Ask [Snapshot.Of] for the one that an app deploys to.
type Snapshot struct {
	// TakenAt is when the cluster was asked. It is zero for objects that somebody saved by other means.
	TakenAt time.Time
	// Listed is what was read in full.
	Listed []Scope
	// Forbidden is what was asked for and refused.
	Forbidden []Refusal
	// Undiagnosed are the Applications that have not recovered, and yet were neither stuck nor asked about.
	Undiagnosed []kube.Ref

	objects map[kube.GroupKind]map[kube.Ref]*LiveObject
	// The indexes: Applications by name, objects by owner, and events by the object that they are about.
	apps   map[string][]kube.Ref
	owned  map[kube.Ref][]kube.Ref
	events map[kube.Ref][]kube.Ref
	// remote holds the other clusters, by the server or the name that Applications give. Each points back home.
	remote map[string]*Snapshot
	home   *Snapshot
}

// Scope is all objects of a kind. A Namespace or a Name narrows it.
type Scope kube.Ref

// Covers reports whether an object lies in the scope.
func (s Scope) Covers(ref kube.Ref) bool {
	inNamespace := s.Namespace == "" || s.Namespace == ref.Namespace
	hasName := s.Name == "" || s.Name == ref.Name
	return ref.Is(s.Group, s.Kind) && inNamespace && hasName
}

// Refusal is a scope that may not be read.
type Refusal struct {
	Scope Scope `json:"scope"`
	// Permission is what it takes, as in "list pods in namespace shop".
	Permission string `json:"permission"`
}

// Of returns the cluster that an app deploys to, or nil if nothing was seen of it.
func (s *Snapshot) Of(app *App) *Snapshot {
	if seen, ok := s.ApplicationOf(app); ok {
		return s.At(seen.Spec.Destination)
	}
	return s.At(argo.Destination{Name: cmp.Or(app.Cluster, argo.InCluster), Server: app.Cluster})
}

// At returns the cluster of a destination, or nil if nothing was seen of it.
func (s *Snapshot) At(destination argo.Destination) *Snapshot {
	home := s.Home()
	if home == nil || destination.InCluster() {
		return home
	}
	if remote := home.remote[cmp.Or(destination.Server, destination.Name)]; remote != nil {
		return remote
	}
	// Saved objects don't say which cluster they are from. Whoever passed them meant them for the app.
	if home.TakenAt.IsZero() {
		return home
	}
	return nil
}

// Home returns the cluster on which Argo CD runs, which has the Applications and the AppProjects.
func (s *Snapshot) Home() *Snapshot {
	if s != nil && s.home != nil {
		return s.home
	}
	return s
}

// Object returns a live object, or nil. The ref must have its namespace.
func (s *Snapshot) Object(ref kube.Ref) *LiveObject {
	if s == nil {
		return nil
	}
	return s.objects[ref.GroupKind()][ref]
}

// Find is Object for a ref as it is rendered or reported, which may lack its namespace, or have one that its kind
// doesn't. namespace is the app's destination.
func (s *Snapshot) Find(ref kube.Ref, namespace string) *LiveObject {
	ref.Namespace = cmp.Or(ref.Namespace, namespace)
	if found := s.Object(ref); found != nil {
		return found
	}
	ref.Namespace = ""
	return s.Object(ref)
}

// Absent reports whether an object is known not to exist.
func (s *Snapshot) Absent(ref kube.Ref) bool {
	if s == nil || s.Object(ref) != nil {
		return false
	}
	return slices.ContainsFunc(s.Listed, func(scope Scope) bool { return scope.Covers(ref) })
}

// HasAll reports whether List gives every object of a kind in a namespace.
func (s *Snapshot) HasAll(group, kind, namespace string) bool {
	all := kube.Ref{Group: group, Kind: kind, Namespace: namespace}
	return s != nil && slices.ContainsFunc(s.Listed, func(scope Scope) bool { return scope.Covers(all) })
}

// PermissionFor names the missing permission that keeps an object unseen, or is empty.
func (s *Snapshot) PermissionFor(ref kube.Ref) string {
	if s == nil {
		return ""
	}
	for _, refusal := range s.Forbidden {
		if refusal.Scope.Covers(ref) {
			return refusal.Permission
		}
	}
	return ""
}

// MissingPermissions lists what was refused on any cluster, sorted.
func (s *Snapshot) MissingPermissions() []string {
	if s == nil {
		return nil
	}
	var all []string
	for _, refusal := range s.Forbidden {
		all = append(all, refusal.Permission)
	}
	for _, remote := range s.remote {
		all = append(all, remote.MissingPermissions()...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// List returns the objects of a kind in a namespace, sorted. An empty namespace means all.
func (s *Snapshot) List(group, kind, namespace string) []*LiveObject {
	if s == nil {
		return nil
	}
	var found []*LiveObject
	for ref, object := range s.objects[kube.GroupKind{Group: group, Kind: kind}] {
		if namespace == "" || ref.Namespace == namespace {
			found = append(found, object)
		}
	}
	return sortedByRef(found)
}

// All returns every object of this cluster, sorted.
func (s *Snapshot) All() []*LiveObject {
	if s == nil {
		return nil
	}
	var all []*LiveObject
	for _, ofKind := range s.objects {
		all = slices.AppendSeq(all, maps.Values(ofKind))
	}
	return sortedByRef(all)
}

// Application returns an Application with its status. An empty namespace means any, if only one has the name.
func (s *Snapshot) Application(namespace, name string) (argo.Application, bool) {
	object := s.ApplicationObject(namespace, name)
	if object == nil {
		return argo.Application{}, false
	}
	return argo.DecodeApplication(object.Body), true
}

// ApplicationObject is Application, not yet decoded. It is nil for one that wasn't seen.
func (s *Snapshot) ApplicationObject(namespace, name string) *LiveObject {
	home := s.Home()
	if home == nil {
		return nil
	}
	if namesakes := home.apps[name]; namespace == "" && len(namesakes) == 1 {
		return home.Object(namesakes[0])
	}
	return home.Object(kube.Ref{Group: argo.Group, Kind: argo.ApplicationKind, Namespace: namespace, Name: name})
}

// ApplicationOf returns the live Application of an app of the repo.
func (s *Snapshot) ApplicationOf(app *App) (argo.Application, bool) {
	if app.Object != nil {
		if seen, ok := s.Application(app.Object.Namespace, app.Name); ok {
			return seen, true
		}
	}
	return s.Application("", app.Name)
}

// Events returns the events about an object, the latest first. Those of an earlier object of its name are left out.
func (s *Snapshot) Events(about kube.Ref) []Event {
	if s == nil {
		return nil
	}
	uid := ""
	if object := s.Object(about); object != nil {
		uid = object.Body.String("metadata", "uid")
	}
	var events []Event
	for _, object := range s.resolve(s.events[withoutGroup(about)]) {
		event := object.AsEvent()
		ofEarlierObject := uid != "" && event.AboutUID != "" && event.AboutUID != uid
		ofOtherGroup := event.About.Group != "" && event.About.Group != about.Group
		if !ofEarlierObject && !ofOtherGroup {
			events = append(events, event)
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return b.LastSeen.Compare(a.LastSeen) })
	return events
}

// withoutGroup is the key of an object's events, since an event need not give the apiVersion.
func withoutGroup(ref kube.Ref) kube.Ref {
	ref.Group = ""
	return ref
}

// Owned returns all that an object owns, directly or not, the nearest first: a Deployment's ReplicaSets, then Pods.
// The owner itself need not have been seen.
func (s *Snapshot) Owned(owner kube.Ref) []*LiveObject {
	if s == nil {
		return nil
	}
	var all []*LiveObject
	seen := map[kube.Ref]bool{owner: true}
	for pending := []kube.Ref{owner}; len(pending) > 0; pending = pending[1:] {
		for _, object := range s.resolve(s.owned[pending[0]]) {
			if !seen[object.Ref] {
				seen[object.Ref] = true
				all = append(all, object)
				pending = append(pending, object.Ref)
			}
		}
	}
	return all
}

// Pods returns the Pods that an object owns, or the object itself if it is a Pod.
func (s *Snapshot) Pods(owner kube.Ref) []*LiveObject {
	if pod := s.Object(owner); pod != nil && pod.Is("", "Pod") {
		return []*LiveObject{pod}
	}
	return slices.DeleteFunc(s.Owned(owner), func(object *LiveObject) bool { return !object.Is("", "Pod") })
}

// SecretKeys lists the key names of a Secret. known is false if the Secret or its keys were not seen.
func (s *Snapshot) SecretKeys(namespace, name string) (names []string, known bool) {
	return s.Object(kube.Ref{Kind: "Secret", Namespace: namespace, Name: name}).Keys()
}

func (s *Snapshot) resolve(refs []kube.Ref) []*LiveObject {
	objects := make([]*LiveObject, len(refs))
	for i, ref := range refs {
		objects[i] = s.Object(ref)
	}
	return sortedByRef(objects)
}

func sortedByRef(objects []*LiveObject) []*LiveObject {
	slices.SortFunc(objects, func(a, b *LiveObject) int { return compareRefs(a.Ref, b.Ref) })
	return objects
}

func compareRefs(a, b kube.Ref) int {
	return cmp.Or(
		cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
	)
}
