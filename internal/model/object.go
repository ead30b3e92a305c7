// Package model holds the plain data that every other package shares. It imports nothing of ours.
package model

import "strings"

// GroupKind names a Kubernetes kind, whatever its version.
type GroupKind struct {
	Group string
	Kind  string
}

func (gk GroupKind) String() string {
	if gk.Group == "" {
		return gk.Kind
	}
	return gk.Group + "/" + gk.Kind
}

// Ref names one object on a cluster.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// GroupKind is the kind of the named object.
func (r Ref) GroupKind() GroupKind { return GroupKind{r.Group, r.Kind} }

// Is reports whether the named object is of this group and kind.
func (r Ref) Is(group, kind string) bool { return r.Kind == kind && r.Group == group }

// IsCRD reports whether r names a CustomResourceDefinition. The Body of one lacks the schemas that its JSON has.
func (r Ref) IsCRD() bool { return r.Is("apiextensions.k8s.io", "CustomResourceDefinition") }

func (r Ref) String() string { return strings.TrimSpace(r.Kind + " " + r.Name) }

// Object is one rendered manifest. Apps that render the same source share it, so it never changes once made.
type Object struct {
	// Ref is as rendered: Namespace is empty unless the manifest sets it, and Name falls back to generateName.
	Ref
	Version string
	// JSON is the whole manifest, compact, as encoding/json writes it. It may hold Secret values.
	JSON []byte
	// Body is JSON decoded. A CRD's schemas are left out, because they are most of a repo's bytes.
	Body Fields
	// Size is len(JSON), or for a stand-in the size that the real object was measured at.
	Size    int
	Origin  Origin
	StandIn *StandIn
	// Known is what the catalog says of the values that reach this object, when a third-party chart was really rendered.
	Known *StandIn
	// Volatile is set when two renders of the same input differ, as with a random password.
	Volatile bool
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

// Annotation returns one annotation, or "".
func (o *Object) Annotation(key string) string { return o.Body.String("metadata", "annotations", key) }

// Label returns one label, or "".
func (o *Object) Label(key string) string { return o.Body.String("metadata", "labels", key) }

// The annotations that order a sync.
const (
	WaveAnnotation         = "argocd.argoproj.io/sync-wave"
	HookAnnotation         = "argocd.argoproj.io/hook"
	DeletePolicyAnnotation = "argocd.argoproj.io/hook-delete-policy"
	OptionsAnnotation      = "argocd.argoproj.io/sync-options"
	HelmHookAnnotation     = "helm.sh/hook"
	HelmWeightAnnotation   = "helm.sh/hook-weight"
	HelmDeleteAnnotation   = "helm.sh/hook-delete-policy"
)

// ArgoGroup is the API group of Applications, ApplicationSets and AppProjects.
const ArgoGroup = "argoproj.io"
