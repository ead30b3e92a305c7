package kube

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
