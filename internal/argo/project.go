package argo

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
)

// DefaultProject is the project that Argo CD makes for itself. It permits everything until someone edits it.
const DefaultProject = "default"

// Project is an AppProject, from Git or from a cluster.
//
// Argo CD adds to it the repositories and clusters that are scoped to the project, and the lists of the global projects
// that select it. A caller that knows of those adds them with [Project.Inherit].
type Project struct {
	Name      string
	Namespace string

	SourceRepos      []string
	SourceNamespaces []string
	Destinations     []Destination
	// OnlyScopedClusters is spec.permitOnlyProjectScopedClusters. PermitsDestination doesn't take it into account.
	OnlyScopedClusters bool

	ClusterResourceWhitelist   []KindPattern
	ClusterResourceBlacklist   []KindPattern
	NamespaceResourceWhitelist []KindPattern
	NamespaceResourceBlacklist []KindPattern

	SyncWindows []SyncWindow
	// Errors lists the fields that have the wrong type. Each was read as if it were absent.
	Errors []FieldError
}

// KindPattern is an entry of a project's lists of resources. Each field is a glob.
type KindPattern struct {
	Group string
	Kind  string
	// Name counts in the lists of cluster-scoped resources only. If it is empty, every name matches.
	Name string
}

// DecodeProject reads an AppProject. It keeps all that it can read.
func DecodeProject(manifest kube.Fields) Project {
	var errors []FieldError
	if manifest == nil {
		return Project{}
	}
	root := field{value: manifest, errors: &errors}
	metadata, spec := root.key("metadata"), root.key("spec")
	project := Project{
		Name:                       metadata.key("name").text(),
		Namespace:                  metadata.key("namespace").text(),
		SourceRepos:                spec.key("sourceRepos").texts(),
		SourceNamespaces:           spec.key("sourceNamespaces").texts(),
		Destinations:               decodeList(spec.key("destinations"), decodeDestination),
		OnlyScopedClusters:         spec.key("permitOnlyProjectScopedClusters").boolean(),
		ClusterResourceWhitelist:   decodeList(spec.key("clusterResourceWhitelist"), decodeKindPattern),
		ClusterResourceBlacklist:   decodeList(spec.key("clusterResourceBlacklist"), decodeKindPattern),
		NamespaceResourceWhitelist: decodeList(spec.key("namespaceResourceWhitelist"), decodeKindPattern),
		NamespaceResourceBlacklist: decodeList(spec.key("namespaceResourceBlacklist"), decodeKindPattern),
		SyncWindows:                decodeList(spec.key("syncWindows"), decodeSyncWindow),
	}
	project.Errors = errors
	if project.Name == DefaultProject {
		project.keepInitialLists(manifest.Map("spec"))
	}
	return project
}

// keepInitialLists is for the default project, which Argo CD creates with everything permitted. A manifest is applied
// over that, so a list that it leaves out stays as it was.
func (p *Project) keepInitialLists(spec kube.Fields) {
	isLeftOut := func(key string) bool {
		_, isWritten := spec[key]
		return !isWritten
	}
	if isLeftOut("sourceRepos") {
		p.SourceRepos = []string{"*"}
	}
	if isLeftOut("destinations") {
		p.Destinations = []Destination{{Server: "*", Namespace: "*"}}
	}
	if isLeftOut("clusterResourceWhitelist") {
		p.ClusterResourceWhitelist = []KindPattern{{Group: "*", Kind: "*"}}
	}
}

func decodeKindPattern(entry field) KindPattern {
	return KindPattern{Group: entry.key("group").text(), Kind: entry.key("kind").text(), Name: entry.key("name").text()}
}

// Inherit returns the project with the lists of another added to its own.
// It mirrors mergeVirtualProject in util/argo/argo.go of Argo CD 3.6.0.
func (p Project) Inherit(other Project) Project {
	p.SourceRepos = slices.Concat(p.SourceRepos, other.SourceRepos)
	p.Destinations = slices.Concat(p.Destinations, other.Destinations)
	p.ClusterResourceWhitelist = slices.Concat(p.ClusterResourceWhitelist, other.ClusterResourceWhitelist)
	p.ClusterResourceBlacklist = slices.Concat(p.ClusterResourceBlacklist, other.ClusterResourceBlacklist)
	p.NamespaceResourceWhitelist = slices.Concat(p.NamespaceResourceWhitelist, other.NamespaceResourceWhitelist)
	p.NamespaceResourceBlacklist = slices.Concat(p.NamespaceResourceBlacklist, other.NamespaceResourceBlacklist)
	p.SyncWindows = slices.Concat(p.SyncWindows, other.SyncWindows)
	return p
}
