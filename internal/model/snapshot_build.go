package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// Add masks the credentials in an object and puts it in the snapshot. The ref is taken from its body. Of two copies
// of one object the newer stays, whichever came first.
func (s *Snapshot) Add(object LiveObject) {
	kind := object.Body.GroupKind()
	metadata := object.Body.Map("metadata")
	object.Ref = kube.Ref{
		Group: kind.Group, Kind: kind.Kind, Namespace: metadata.String("namespace"), Name: metadata.String("name"),
	}
	object.Body = redact.Object(object.Body)
	object.HealthMessage = redact.Text(object.HealthMessage)
	if states := object.Comparison; states != nil {
		object.Comparison = &Comparison{
			Normalized: redact.Object(states.Normalized),
			Predicted:  redact.Object(states.Predicted),
		}
	}
	s.put(&object)
}

func (s *Snapshot) put(object *LiveObject) {
	if s.objects == nil {
		s.objects = map[kube.GroupKind]map[kube.Ref]*LiveObject{}
		s.apps = map[string][]kube.Ref{}
		s.owned = map[kube.Ref][]kube.Ref{}
		s.events = map[kube.Ref][]kube.Ref{}
	}
	kind := object.GroupKind()
	if s.objects[kind] == nil {
		s.objects[kind] = map[kube.Ref]*LiveObject{}
	}
	if known := s.objects[kind][object.Ref]; known != nil {
		object = better(known, object)
		s.reindex(known, func(refs []kube.Ref) []kube.Ref {
			return slices.DeleteFunc(refs, func(ref kube.Ref) bool { return ref == known.Ref })
		})
	}
	s.objects[kind][object.Ref] = object
	s.reindex(object, func(refs []kube.Ref) []kube.Ref { return append(refs, object.Ref) })
}

// reindex changes each list of the indexes in which an object belongs.
func (s *Snapshot) reindex(object *LiveObject, change func([]kube.Ref) []kube.Ref) {
	if object.Is(argo.Group, argo.ApplicationKind) {
		s.apps[object.Name] = change(s.apps[object.Name])
	}
	for _, owner := range object.Owners() {
		s.owned[owner] = change(s.owned[owner])
	}
	if object.IsEvent() {
		about := withoutGroup(object.AsEvent().About)
		s.events[about] = change(s.events[about])
	}
}

// better chooses between two copies of an object, and keeps what Argo CD said of either.
func better(a, b *LiveObject) *LiveObject {
	if compareCopies(a, b) < 0 {
		a, b = b, a
	}
	best := *a
	best.Comparison = cmp.Or(a.Comparison, b.Comparison)
	if best.Health == "" {
		best.Health = b.Health
		best.HealthMessage = b.HealthMessage
	}
	return &best
}

// compareCopies ranks a whole object above a partial one, then the newer, then the one that says more.
func compareCopies(a, b *LiveObject) int {
	switch {
	case a.Partial && !b.Partial:
		return -1
	case b.Partial && !a.Partial:
		return 1
	}
	versionOfA, _ := a.Body.Int("metadata", "resourceVersion")
	versionOfB, _ := b.Body.Int("metadata", "resourceVersion")
	// Bodies were decoded from JSON.
	first, _ := json.Marshal(a.Body)
	second, _ := json.Marshal(b.Body)
	return cmp.Or(cmp.Compare(versionOfA, versionOfB), cmp.Compare(len(first), len(second)), bytes.Compare(first, second))
}

// Cluster returns the part of the snapshot that a destination's objects go in, and makes it if need be.
func (s *Snapshot) Cluster(destination argo.Destination) *Snapshot {
	if destination.InCluster() {
		return s
	}
	return s.remoteNamed(cmp.Or(destination.Server, destination.Name))
}

func (s *Snapshot) remoteNamed(name string) *Snapshot {
	if s.remote[name] == nil {
		if s.remote == nil {
			s.remote = map[string]*Snapshot{}
		}
		s.remote[name] = &Snapshot{TakenAt: s.TakenAt, home: s}
	}
	return s.remote[name]
}

// MergeSnapshots joins snapshots into a new one, which is the same whatever their order. It is nil if all are.
func MergeSnapshots(all ...*Snapshot) *Snapshot {
	var merged *Snapshot
	for _, s := range all {
		if s == nil {
			continue
		}
		merged = cmp.Or(merged, &Snapshot{})
		merged.absorb(s)
		for name, remote := range s.remote {
			merged.remoteNamed(name).absorb(remote)
		}
	}
	return merged
}

func (s *Snapshot) absorb(more *Snapshot) {
	if more.TakenAt.After(s.TakenAt) {
		s.TakenAt = more.TakenAt
	}
	for _, ofKind := range more.objects {
		for _, object := range ofKind {
			s.put(object)
		}
	}
	s.Undiagnosed = append(s.Undiagnosed, more.Undiagnosed...)
	slices.SortFunc(s.Undiagnosed, compareRefs)
	s.Undiagnosed = slices.Compact(s.Undiagnosed)
	s.Listed = append(s.Listed, more.Listed...)
	slices.SortFunc(s.Listed, func(a, b Scope) int { return compareRefs(kube.Ref(a), kube.Ref(b)) })
	s.Listed = slices.Compact(s.Listed)
	s.Forbidden = append(s.Forbidden, more.Forbidden...)
	slices.SortFunc(s.Forbidden, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Permission, b.Permission), compareRefs(kube.Ref(a.Scope), kube.Ref(b.Scope)))
	})
	s.Forbidden = slices.Compact(s.Forbidden)
}
