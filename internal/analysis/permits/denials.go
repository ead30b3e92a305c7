package permits

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// What is the part of an app that a project forbids. Finding ids are made from these words.
type What string

// The parts.
const (
	Repo        What = "repo"
	Destination What = "destination"
	Namespace   What = "namespace" // of some objects, where that isn't the app's destination
	Kinds       What = "kinds"
)

// ClusterWhitelist is the list that must name each cluster-scoped kind.
const ClusterWhitelist = "clusterResourceWhitelist"

// Denial is one thing that a project forbids an app.
type Denial struct {
	Project model.Project
	What    What
	// One of Repo, To and Kinds is set, as What says.
	Repo  string
	To    argo.Destination
	Kinds []Kind
	// Nodes are the objects that are refused, for a Namespace or for Kinds.
	Nodes []*model.Node
	// Doubt is what must be assumed for the denial to be real. It is empty if that is sure.
	Doubt string
}

// Kind is a forbidden kind, with the list of the project that decides it. List is empty if the scope isn't known.
type Kind struct {
	kube.GroupKind
	List string
}

// Covers reports whether a denial includes another, which was read from an error text.
func (d Denial) Covers(other Denial) bool {
	switch {
	case d.What != other.What:
		return false
	case d.What == Kinds:
		return slices.ContainsFunc(d.Kinds, func(kind Kind) bool { return kind.Kind == other.Kinds[0].Kind })
	}
	return strings.EqualFold(d.Repo, other.Repo) && d.To.Namespace == other.To.Namespace
}

// Denials lists what an app's project forbids it. It is empty if the repo doesn't show the project.
func (c *Checker) Denials(app *model.App) []Denial {
	var first []Denial
	for i, project := range c.definitions(app) {
		denials := c.check(app, project)
		if len(denials) == 0 {
			return nil // whichever definition is applied last counts
		}
		if i == 0 {
			first = denials
		}
	}
	for i := range first {
		if c.graph.World.Argo.GlobalProjects {
			first[i].Doubt = "no global project adds to what this one permits"
		}
	}
	return first
}

func (c *Checker) check(app *model.App, project model.Project) []Denial {
	spec := argo.DecodeApplication(app.Object.Body).Spec
	var denials []Denial
	if !app.Guessed && !c.mayHaveScoped(project.Name, "repo") {
		for _, source := range spec.Sources() {
			if isLiteral(source.RepoURL) && source.RepoURL != "" && !project.PermitsRepo(source.RepoURL) {
				denials = append(denials, Denial{Project: project, What: Repo, Repo: source.RepoURL})
			}
		}
	}
	permitsNamespace := c.namespaceTest(app, project, spec.Destination)
	if !permitsNamespace(spec.Destination.Namespace) {
		denials = append(denials, Denial{Project: project, What: Destination, To: spec.Destination})
	}
	kinds := Denial{Project: project, What: Kinds}
	for _, node := range c.graph.Nodes[app] {
		scope := c.scopeOf(node)
		if kind, isDenied := deniedKind(project, node.Ref, scope); isDenied {
			kinds.add(node)
			if !slices.Contains(kinds.Kinds, kind) {
				kinds.Kinds = append(kinds.Kinds, kind)
			}
			continue
		}
		mayLackNamespace := scope == clusterScope || (scope == unknownScope && project.PermitsClusterResource(node.Ref))
		to := spec.Destination
		to.Namespace = node.Ref.Namespace
		if mayLackNamespace || app.IsUnprocessed(node.Object) {
			continue
		}
		if to.Namespace == "" || to == spec.Destination || permitsNamespace(to.Namespace) {
			continue
		}
		at := slices.IndexFunc(denials, func(denial Denial) bool { return denial.To == to })
		if at < 0 {
			at = len(denials)
			denials = append(denials, Denial{Project: project, What: Namespace, To: to})
		}
		denials[at].add(node)
	}
	if len(kinds.Nodes) > 0 {
		slices.SortFunc(kinds.Kinds, func(a, b Kind) int { return strings.Compare(a.Kind, b.Kind) })
		return append(denials, kinds)
	}
	return append(denials, c.deniedNamespaceCreation(app, project)...)
}

// add counts an object in. One that is sure to be there removes the doubt that others leave.
func (d *Denial) add(node *model.Node) {
	if doubt := doubtAbout(node); doubt == "" || len(d.Nodes) == 0 {
		d.Doubt = doubt
	}
	isLaterRunOfHook := len(d.Nodes) > 0 && d.Nodes[len(d.Nodes)-1].Ref == node.Ref
	if !isLaterRunOfHook {
		d.Nodes = append(d.Nodes, node)
	}
}

func doubtAbout(node *model.Node) string {
	switch {
	case node.Object.StandIn != nil:
		return "the chart renders what the catalog says"
	case node.App.IsUnprocessed(node.Object):
		return "the plugin leaves these objects as they are"
	}
	return ""
}

func deniedKind(project model.Project, ref kube.Ref, scope scope) (Kind, bool) {
	kind := Kind{GroupKind: ref.GroupKind()}
	asClusterScoped := scope != namespaceScope && project.PermitsClusterResource(ref)
	asNamespaced := scope != clusterScope && project.PermitsNamespacedKind(kind.GroupKind)
	if asClusterScoped || asNamespaced {
		return kind, false
	}
	withoutBlacklists := project.Project
	withoutBlacklists.ClusterResourceBlacklist = nil
	withoutBlacklists.NamespaceResourceBlacklist = nil
	switch {
	case scope == clusterScope && withoutBlacklists.PermitsClusterResource(ref):
		kind.List = "clusterResourceBlacklist"
	case scope == clusterScope:
		kind.List = ClusterWhitelist
	case scope == namespaceScope && withoutBlacklists.PermitsNamespacedKind(kind.GroupKind):
		kind.List = "namespaceResourceBlacklist"
	case scope == namespaceScope:
		kind.List = "namespaceResourceWhitelist"
	}
	return kind, true
}

// deniedNamespaceCreation covers CreateNamespace=true. Argo CD applies that Namespace only if it is absent, or if the
// app manages its metadata.
func (c *Checker) deniedNamespaceCreation(app *model.App, project model.Project) []Denial {
	ref := kube.Ref{Kind: "Namespace", Name: app.Namespace}
	kind, isDenied := deniedKind(project, ref, clusterScope)
	if !isDenied || !app.HasOption(argo.CreateNamespace) || app.Namespace == "" {
		return nil
	}
	node := &model.Node{App: app, Object: app.Object, Ref: ref, Implied: true}
	denial := Denial{Project: project, What: Kinds, Kinds: []Kind{kind}, Nodes: []*model.Node{node}}
	if app.Object.Body.Get("spec", "syncPolicy", "managedNamespaceMetadata") != nil {
		return []Denial{denial}
	}
	if c.getsNamespaceElsewhere(app) {
		return nil
	}
	denial.Doubt = "the namespace doesn't exist yet"
	return []Denial{denial}
}

func (c *Checker) getsNamespaceElsewhere(app *model.App) bool {
	byOtherProject := func(provider model.Provider) bool { return provider.Node.App.Project != app.Project }
	for _, node := range c.graph.Nodes[app] {
		for _, need := range node.Needs {
			if need.Kind == model.NeedNamespace && need.Target.Name == app.Namespace {
				return need.Given || need.External != "" || slices.ContainsFunc(need.Providers, byOtherProject)
			}
		}
	}
	return true // nothing that was rendered needs it
}

// isLiteral is false for a text that something fills in before Argo CD sees it.
func isLiteral(text string) bool {
	return !strings.ContainsAny(text, "$<") && !strings.Contains(text, "{{")
}
