package model

import (
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// Object is one rendered manifest. Apps that render the same source share it, so it never changes once made.
type Object struct {
	// Ref is as rendered: Namespace is empty unless the manifest sets it, and Name falls back to generateName.
	kube.Ref
	Version string
	// JSON is the whole manifest, compact, as encoding/json writes it. It may hold Secret values.
	JSON []byte
	// Body is JSON decoded. A CRD's schemas are left out, because they are most of a repo's bytes.
	Body kube.Fields
	// Size is len(JSON), or for a stand-in the size that the real object was measured at.
	Size    int
	Origin  Origin
	StandIn *StandIn
	// Known is what the catalog says of the values that reach this object, when a third-party chart was really rendered.
	Known *StandIn
	// Volatile is set when two renders of the same input differ, as with a random password.
	Volatile bool
	// RandomPaths are the fields in which they differ, as far as those are known.
	RandomPaths []kube.Path
}

// StandIn marks an object that the catalog supplied because its source could not be rendered.
type StandIn struct {
	Entry string
	// Exact is false when the version in use is unknown or outside the versions that the entry covers.
	Exact bool
	// Switch is the chart value that removes the object, if there is one that is safe to set.
	Switch *ValueSetting
	// AnnotationsValue is the path of a chart value whose map lands in the object's annotations.
	AnnotationsValue []string
}

// ValueSetting is a Helm value, by its path from the root of the chart that reads it.
type ValueSetting struct {
	Path  []string
	Value any
}

// Annotations returns the object's annotations, which hold its wave, hooks and sync options.
func (o *Object) Annotations() argo.Annotations {
	return argo.Annotations(o.Body.Map("metadata", "annotations"))
}

// Annotation returns one annotation, or "".
func (o *Object) Annotation(key string) string { return o.Body.String("metadata", "annotations", key) }

// Label returns one label, or "".
func (o *Object) Label(key string) string { return o.Body.String("metadata", "labels", key) }
