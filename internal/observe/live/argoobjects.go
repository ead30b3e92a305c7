package live

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// maxNodesRead bounds the nodes of one app's tree whose body and events are read, since each takes two requests.
const maxNodesRead = 20

func (a *argoAPI) collect(ctx context.Context, apps []kube.Fields, into *collector) {
	var projects []string
	for _, app := range apps {
		projects = append(projects, argo.DecodeApplication(app).Spec.Project)
	}
	slices.Sort(projects)
	inParallel(slices.Compact(projects), func(name string) {
		var project kube.Fields
		err := a.client.get(ctx, "api/v1/projects/"+url.PathEscape(name), nil, &project)
		scope := model.Scope{Group: argo.Group, Kind: argo.AppProjectKind, Name: name}
		switch {
		case isNotFound(err):
			into.listed(scope)
		case err == nil && project.Map("metadata") != nil:
			setKind(project, "argoproj.io/v1alpha1", argo.AppProjectKind)
			into.addBody(project)
		default:
			into.failed(err, scope, "projects, get, "+name)
		}
	})
	inParallel(apps, func(manifest kube.Fields) {
		app := argo.DecodeApplication(manifest)
		r := argoReader{api: a, manifest: manifest, app: app, into: into.at(app.Spec.Destination)}
		r.failed(a.appEvents(ctx, manifest, into.addBody))
		r.readComparisons(ctx)
		r.readTree(ctx)
	})
}

// An argoReader reads the objects of one app.
type argoReader struct {
	api      *argoAPI
	manifest kube.Fields
	app      argo.Application
	into     *collector
}

func (r argoReader) failed(err error) {
	// Argo CD has no objects to show for an app that it couldn't compare, and the app's status says why.
	if r.app.Status.Compared && r.app.Status.Sync != argo.SyncUnknown {
		r.into.failed(err, model.Scope(r.app.Ref()), "applications, get, "+r.app.Spec.Project+"/"+r.app.Name)
	}
}

// readComparisons reads the app's own objects, apart from its hooks.
func (r argoReader) readComparisons(ctx context.Context) {
	outOfSync := map[kube.Ref]bool{}
	for _, resource := range r.app.Status.Resources {
		outOfSync[resource.Ref] = resource.Status == argo.OutOfSync
	}
	query := inNamespace(r.app.Namespace)
	r.failed(r.api.client.list(ctx, appPath(r.manifest, "managed-resources"), query, func(item kube.Fields) {
		object := model.LiveObject{Body: decodeState(item.String("liveState"))}
		if object.Body == nil {
			// Argo CD that couldn't compare an app hasn't looked either.
			if item.String("liveState") == "null" && outOfSync[refOf(item)] {
				r.into.listed(model.Scope(refOf(item)))
			}
			return
		}
		states := model.Comparison{
			Normalized: decodeState(item.String("normalizedLiveState")),
			Predicted:  decodeState(item.String("predictedLiveState")),
		}
		if outOfSync[refOf(item)] && states.Normalized != nil && states.Predicted != nil {
			object.Comparison = &states
		}
		r.into.add(object)
	}))
}

// decodeState reads an object that the API gives as a string. It is nil for one that doesn't exist.
func decodeState(encoded string) kube.Fields {
	var state kube.Fields
	if json.Unmarshal([]byte(encoded), &state) != nil {
		return nil
	}
	return state
}

// readTree reads what the app's objects own, and the health of all.
func (r argoReader) readTree(ctx context.Context) {
	var tree kube.Fields
	r.failed(r.api.client.get(ctx, appPath(r.manifest, "resource-tree"), inNamespace(r.app.Namespace), &tree))
	nodes := slices.DeleteFunc(tree.List("nodes"), func(node kube.Fields) bool { return node.String("uid") == "" })
	health := map[kube.Ref]kube.Fields{}
	for _, node := range nodes {
		health[refOf(node)] = node.Map("health")
		r.into.add(partialObject(node))
	}
	// Argo CD 3 keeps the health of an app's objects out of the Application.
	for _, resource := range r.manifest.List("status", "resources") {
		if found := health[refOf(resource)]; found != nil {
			resource["health"] = map[string]any(found)
		}
	}
	nodes = slices.DeleteFunc(nodes, func(node kube.Fields) bool { return r.interest(node) == 0 })
	slices.SortStableFunc(nodes, func(a, b kube.Fields) int {
		return cmp.Or(r.interest(b)-r.interest(a), cmp.Compare(a.String("name"), b.String("name")))
	})
	for _, node := range nodes[:min(len(nodes), maxNodesRead)] {
		r.readNode(ctx, node)
	}
}

// interest ranks the nodes that may tell why the app is stuck. It is zero for the rest.
func (r argoReader) interest(node kube.Fields) int {
	ref := refOf(node)
	health := argo.Health(node.String("health", "status"))
	isUnwell := health != "" && health != argo.Healthy
	isHook := slices.ContainsFunc(r.app.Status.Operation.Results, func(result argo.ResourceResult) bool {
		return result.HookType != "" && result.Ref == ref
	})
	isPod := ref.Is("", "Pod")
	switch {
	case ref.Is(argo.Group, argo.ApplicationKind):
		return 0
	case isUnwell && !isPod:
		return 4
	case isUnwell:
		return 3
	case isHook:
		return 2
	case isPod && r.app.Status.Health != argo.Healthy:
		// It may be up between two crashes.
		return 1
	}
	return 0
}

func (r argoReader) readNode(ctx context.Context, node kube.Fields) {
	ref := refOf(node)
	query := inNamespace(r.app.Namespace)
	query.Set("group", ref.Group)
	query.Set("version", node.String("version"))
	query.Set("kind", ref.Kind)
	query.Set("namespace", ref.Namespace)
	query.Set("resourceName", ref.Name)
	var answer struct{ Manifest string }
	// An object that is gone since the tree was read stays partial.
	if r.api.client.get(ctx, appPath(r.manifest, "resource"), query, &answer) == nil {
		if body := decodeState(answer.Manifest); body != nil {
			r.into.addBody(body)
		}
	}
	query = inNamespace(r.app.Namespace)
	query.Set("resourceName", ref.Name)
	query.Set("resourceNamespace", ref.Namespace)
	query.Set("resourceUID", node.String("uid"))
	r.failed(r.api.events(ctx, r.manifest, query, r.into.addBody))
}

// partialObject is what a node of the tree says of its object.
func partialObject(node kube.Fields) model.LiveObject {
	apiVersionOf := func(ref kube.Fields) string {
		// A reference to a parent has no version, and only its group is read.
		return path.Join(ref.String("group"), cmp.Or(ref.String("version"), "v1"))
	}
	metadata := map[string]any{"name": node.String("name"), "uid": node.String("uid")}
	if namespace := node.String("namespace"); namespace != "" {
		metadata["namespace"] = namespace
	}
	var owners []any
	for _, parent := range node.List("parentRefs") {
		owners = append(owners, map[string]any{
			"apiVersion": apiVersionOf(parent), "kind": parent.String("kind"), "name": parent.String("name"),
		})
	}
	if owners != nil {
		metadata["ownerReferences"] = owners
	}
	return model.LiveObject{
		Body:          kube.Fields{"apiVersion": apiVersionOf(node), "kind": node.String("kind"), "metadata": metadata},
		Partial:       true,
		Health:        argo.Health(node.String("health", "status")),
		HealthMessage: node.String("health", "message"),
	}
}
