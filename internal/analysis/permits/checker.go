package permits

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Checker holds what one world says of its projects.
type Checker struct {
	graph    *model.Graph
	projects model.Projects
	// crdScopes holds spec.scope for each kind that a CRD defines.
	crdScopes map[kube.GroupKind]string
	scoped    []scopedSecret
}

// scopedSecret is a repository or a cluster that is registered for one project, which then permits it.
type scopedSecret struct {
	// secretType is "repo" or "cluster", and project its name. Each is empty if it can't be read.
	secretType, project string
}

// NewChecker reads a world's projects.
func NewChecker(graph *model.Graph) *Checker {
	c := &Checker{graph: graph, projects: graph.World.Projects(), crdScopes: map[kube.GroupKind]string{}}
	if len(c.projects) == 0 {
		return c
	}
	c.index(graph.World.Bootstrap)
	for _, app := range graph.World.Apps {
		c.index(app.Objects)
	}
	return c
}

func (c *Checker) index(objects []*model.Object) {
	const typeLabel = "argocd.argoproj.io/secret-type"
	for _, object := range objects {
		if object.IsCRD() {
			spec := object.Body.Map("spec")
			c.crdScopes[kube.GroupKind{Group: spec.String("group"), Kind: spec.String("names", "kind")}] = spec.String("scope")
			continue
		}
		mayRegister := strings.Contains(object.Kind, "Secret") && bytes.Contains(object.JSON, []byte(typeLabel))
		// A Secret that is copied whole from a store doesn't show its keys.
		mayNameProject := bytes.Contains(object.JSON, []byte(`"project"`)) || object.Body.Get("spec", "dataFrom") != nil
		if !mayRegister || !mayNameProject {
			continue
		}
		secret := scopedSecret{secretType: strings.TrimSuffix(object.Label(typeLabel), "sitory")}
		if object.Is("", "Secret") && object.Origin.Kind != model.FromEncrypted {
			decoded, _ := base64.StdEncoding.DecodeString(object.Body.String("data", "project"))
			secret.project = cmp.Or(object.Body.String("stringData", "project"), string(decoded))
		}
		c.scoped = append(c.scoped, secret)
	}
}

func (c *Checker) mayHaveScoped(project, secretType string) bool {
	return slices.ContainsFunc(c.scoped, func(secret scopedSecret) bool {
		return cmp.Or(secret.project, project) == project && cmp.Or(secret.secretType, secretType) == secretType
	})
}

// ProjectOf returns the project that an app is held against, or nil.
func (c *Checker) ProjectOf(app *model.App) *model.Project {
	if all := c.definitions(app); len(all) > 0 {
		return &all[0]
	}
	return nil
}

// definitions leaves out the projects of another Argo CD: those on another cluster, or in another namespace.
func (c *Checker) definitions(app *model.App) []model.Project {
	appCluster, appNamespace := placeOf(app.Parent, app.Object)
	if app.Set != nil {
		appCluster, appNamespace = placeOf(app.Set.Parent, app.Set.Object)
	}
	return slices.DeleteFunc(slices.Clone(c.projects.AllOf(app)), func(project model.Project) bool {
		cluster, namespace := placeOf(project.At.App, project.At.Object)
		isElsewhere := namespace != "" && !project.PermitsAppNamespace(appNamespace, namespace)
		return cluster != appCluster || isElsewhere || len(project.Errors) > 0 || !isSeenWhole(project)
	})
}

// isSeenWhole is false for a project that something fills in later, or that comes from a render with a gap.
func isSeenWhole(project model.Project) bool {
	app, object := project.At.App, project.At.Object
	hasPlaceholder := func(to argo.Destination) bool { return !isLiteral(to.Name + to.Server + to.Namespace) }
	if !isLiteral(strings.Join(project.SourceRepos, "")) || slices.ContainsFunc(project.Destinations, hasPlaceholder) {
		return false
	}
	isWrittenOut := object.Origin.Kind == model.FromManifest || object.Origin.Kind == model.FromValues
	if app == nil {
		return true
	}
	return (isWrittenOut && !app.IsUnprocessed(object)) || (app.Rendered == model.Full && !app.Guessed)
}

// placeOf says where an object lands. A nil app stands for a person, who applies it beside Argo CD.
func placeOf(app *model.App, object *model.Object) (cluster, namespace string) {
	if app == nil {
		return argo.InCluster, object.Namespace
	}
	return app.Cluster, cmp.Or(object.Namespace, app.Namespace)
}

// namespaceTest returns whether the project may permit a namespace on the app's cluster.
func (c *Checker) namespaceTest(app *model.App, project model.Project, to argo.Destination) func(string) bool {
	if app.Guessed || !isLiteral(to.Name+to.Server) || c.mayHaveScoped(project.Name, "cluster") {
		return func(string) bool { return true }
	}
	if to.Name == argo.InCluster {
		to.Server = argo.InClusterServer
	}
	to.Server = strings.TrimRight(to.Server, "/")
	lenient := argo.Project{Destinations: assumeMatching(project.Destinations, to)}
	to.Name = cmp.Or(to.Name, unknown)
	to.Server = cmp.Or(to.Server, unknown)
	return func(namespace string) bool {
		to.Namespace = namespace
		return !isLiteral(namespace) || lenient.PermitsDestination(to)
	}
}

// unknown stands for the name or the server that only Argo CD's list of clusters gives.
const unknown = "unknown"

// assumeMatching lets each entry match the half of a cluster that the app doesn't give, unless it plainly can't.
func assumeMatching(entries []argo.Destination, to argo.Destination) []argo.Destination {
	entries = slices.Clone(entries)
	lenient := func(pattern string) string {
		if pattern == "" {
			return ""
		}
		return unknown
	}
	for i, entry := range entries {
		namesOwnCluster := entry.Name == argo.InCluster && !to.InCluster()
		// An entry that gives both halves names one cluster, and the known half tells whether that is the app's.
		namesBoth := entry.Name != "" && entry.Server != "" && !strings.ContainsAny(entry.Name+entry.Server, "*!")
		if to.Name == "" && !namesOwnCluster && !namesBoth {
			entries[i].Name = lenient(entry.Name)
		}
		if to.Server == "" && !namesBoth {
			entries[i].Server = lenient(entry.Server)
		}
	}
	return entries
}

type scope int

const (
	unknownScope scope = iota
	clusterScope
	namespaceScope
)

func (c *Checker) scopeOf(node *model.Node) scope {
	kind := node.Ref.GroupKind()
	ofArgoCD := kind.Group == argo.Group && strings.HasPrefix(kind.Kind, "App")
	switch written := c.crdScopes[kind]; {
	case written == "Cluster", written == "" && kube.IsClusterScoped(kind.Kind):
		return clusterScope
	case written == "Namespaced", ofArgoCD, kube.IsBuiltInGroup(kind.Group) && node.Ref.Namespace != "":
		return namespaceScope
	}
	return unknownScope
}
