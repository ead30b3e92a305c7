package kube

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SplitAPIVersion returns the group and the version of an apiVersion. Both are empty if it is malformed.
func SplitAPIVersion(apiVersion string) (group, version string) {
	parsed, err := schema.ParseGroupVersion(apiVersion)
	if err != nil {
		return "", ""
	}
	return parsed.Group, parsed.Version
}

// GroupOf returns the group of an apiVersion, which is empty for the core group.
func GroupOf(apiVersion string) string {
	group, _ := SplitAPIVersion(apiVersion)
	return group
}

// GroupKind is the kind of a manifest, or of a reference that has an apiVersion and a kind.
func (f Fields) GroupKind() GroupKind {
	return GroupKind{Group: GroupOf(f.String("apiVersion")), Kind: f.String("kind")}
}

// IsBuiltInGroup reports whether no CRD can define an API group. That holds for the groups of Kubernetes itself, and
// for any name without a dot, which a CRD may not use. Groups such as gateway.networking.k8s.io do come from CRDs.
func IsBuiltInGroup(group string) bool {
	if !strings.Contains(group, ".") {
		return true
	}
	name, isKubernetes := strings.CutSuffix(group, ".k8s.io")
	return isKubernetes && slices.Contains([]string{
		"admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates",
		"coordination", "discovery", "events", "flowcontrol.apiserver", "networking", "node", "rbac.authorization",
		"resource", "scheduling", "storage",
	}, name)
}
