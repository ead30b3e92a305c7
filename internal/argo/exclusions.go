package argo

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
)

// ResourceFilter holds resource.exclusions and resource.inclusions of argocd-cm.
type ResourceFilter struct {
	Exclusions, Inclusions []FilteredKinds
}

// FilteredKinds is one entry of those lists. An empty list matches everything.
type FilteredKinds struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
}

// Excludes reports whether Argo CD leaves a kind out of every sync to the cluster at this address.
// It mirrors util/settings/resources_filter.go of Argo CD 3.4.3.
func (f ResourceFilter) Excludes(kind kube.GroupKind, server string) bool {
	isForCluster := func(entry FilteredKinds) bool { return anyGlobMatches(entry.Clusters, server) }
	matches := func(entry FilteredKinds) bool {
		listsKind := len(entry.Kinds) == 0 || slices.Contains(entry.Kinds, "*") || slices.Contains(entry.Kinds, kind.Kind)
		return listsKind && anyGlobMatches(entry.APIGroups, kind.Group) && isForCluster(entry)
	}
	if slices.ContainsFunc(f.Exclusions, matches) {
		return true
	}
	return slices.ContainsFunc(f.Inclusions, isForCluster) && !slices.ContainsFunc(f.Inclusions, matches)
}

func anyGlobMatches(patterns []string, value string) bool {
	matches := func(pattern string) bool { return matchesGlob(pattern, value) }
	return len(patterns) == 0 || slices.ContainsFunc(patterns, matches)
}
