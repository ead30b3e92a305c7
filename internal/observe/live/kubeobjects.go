package live

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// maxObjectsRead bounds the objects of one app that are read, since each takes a request.
const maxObjectsRead = 200

var (
	crdKind        = kube.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	storageClasses = groupResource("storage.k8s.io", "v1", "StorageClass", "storageclasses")
	projects       = groupResource(argo.Group, "v1alpha1", argo.AppProjectKind, "appprojects")
)

// A kubeReader takes one snapshot through a kubeconfig. Each step reads the snapshot only while no request is
// under way.
type kubeReader struct {
	*kubernetes
	into *collector
	// asked holds the objects that were asked for by name.
	asked map[kube.Ref]bool
}

// collect reads the apps' own objects, then what those own, then what they refer to, and last the events of all.
func (k *kubernetes) collect(ctx context.Context, manifests []kube.Fields, into *collector) {
	r := &kubeReader{kubernetes: k, into: into, asked: map[kube.Ref]bool{}}
	var apps []argo.Application
	var own []argo.ResourceStatus
	var named []kube.Ref
	for _, manifest := range manifests {
		app := argo.DecodeApplication(manifest)
		apps = append(apps, app)
		// An app on another cluster has no objects here, and namesakes must not be taken for them.
		if app.Spec.Destination.InCluster() {
			own = append(own, mostTelling(app.Status.Objects())...)
			named = append(named, namedBy(manifest, app)...)
		}
	}
	r.readProjects(ctx, apps)
	r.readObjects(ctx, own)
	if len(own) > 0 {
		r.readAll(ctx, storageClasses, "")
	}
	namespaces := namespacesOf(own)
	inParallel(namespaces, func(n *namespace) { r.readNamespace(ctx, n) })
	var referred []argo.ResourceStatus
	for _, ref := range slices.Concat(named, r.crdsOf(ctx, own), referencesIn(into.snapshot)) {
		referred = append(referred, argo.ResourceStatus{Ref: ref})
	}
	r.readObjects(ctx, referred)
	r.readEvents(ctx, apps, own)
}

// mostTelling keeps the objects of a large app that are most likely to show what is wrong.
func mostTelling(objects []argo.ResourceStatus) []argo.ResourceStatus {
	rank := func(object argo.ResourceStatus) int {
		isUnwell := object.Health != "" && object.Health != argo.Healthy
		switch {
		case object.Hook, isUnwell:
			return 0
		case kube.PodSpecPath(object.GroupKind()) != nil:
			return 1
		case object.Status != argo.Synced:
			return 2
		}
		return 3
	}
	// The list of Applications has shown a child app already. Only one that differs is needed whole.
	objects = slices.DeleteFunc(objects, func(object argo.ResourceStatus) bool {
		return object.Is(argo.Group, argo.ApplicationKind) && object.Status == argo.Synced
	})
	slices.SortStableFunc(objects, func(a, b argo.ResourceStatus) int { return rank(a) - rank(b) })
	return objects[:min(len(objects), maxObjectsRead)]
}

// namedBy lists the app's namespace, and the objects that its errors call missing, which may have come since.
func namedBy(manifest kube.Fields, app argo.Application) []kube.Ref {
	destination := app.Spec.Destination.Namespace
	named := []kube.Ref{{Kind: "Namespace", Name: destination}}
	for _, symptom := range evidence.FromApplication(manifest).Symptoms {
		missing := symptom.Missing
		missing.Namespace = cmp.Or(missing.Namespace, destination)
		if !missing.Is(argo.Group, argo.AppProjectKind) {
			named = append(named, missing)
		}
		if symptom.Sign == model.SignWebhookDown {
			named = append(named, kube.Ref{Kind: "Endpoints", Namespace: missing.Namespace, Name: missing.Name})
		}
	}
	return named
}

// readProjects looks in every namespace if it may, since a project in the wrong one is a fault of its own.
func (r *kubeReader) readProjects(ctx context.Context, apps []argo.Application) {
	namespaceOf := map[string]string{}
	for _, app := range apps {
		namespaceOf[app.Spec.Project] = cmp.Or(app.Status.ControllerNamespace, app.Namespace)
	}
	inParallel(slices.Sorted(maps.Keys(namespaceOf)), func(name string) {
		scope := model.Scope{Group: argo.Group, Kind: argo.AppProjectKind, Name: name}
		selector := url.Values{"fieldSelector": {"metadata.name=" + name}}
		err := r.list(ctx, projects, "", selector, r.into.addBody)
		if hasStatus(err, http.StatusForbidden) {
			scope.Namespace = namespaceOf[name]
			err = r.list(ctx, projects, scope.Namespace, selector, r.into.addBody)
		}
		r.record(err, scope, projects.permission("list", scope.Namespace))
	})
}

// record notes that a scope was read in full, or why not.
func (r *kubeReader) record(err error, scope model.Scope, permission string) {
	if err == nil || isNotFound(err) {
		r.into.listed(scope)
	} else {
		r.into.failed(err, scope, permission)
	}
}

func (r *kubeReader) readAll(ctx context.Context, kind resource, namespace string) {
	err := r.list(ctx, kind, namespace, url.Values{}, r.into.addBody)
	scope := model.Scope{Group: kind.Group, Kind: kind.Kind, Namespace: namespace}
	r.record(err, scope, kind.permission("list", namespace))
}

func (r *kubeReader) readObjects(ctx context.Context, objects []argo.ResourceStatus) {
	var unread []argo.ResourceStatus
	for _, object := range objects {
		isKnown := r.asked[object.Ref] || r.into.snapshot.Object(object.Ref) != nil
		if !isKnown && object.Kind != "" && isObjectName(object.Name) {
			r.asked[object.Ref] = true
			unread = append(unread, object)
		}
	}
	inParallel(unread, func(object argo.ResourceStatus) { r.readObject(ctx, object.Ref, object.Version) })
}

func (r *kubeReader) readObject(ctx context.Context, ref kube.Ref, version string) {
	kind, err := r.resourceOf(ctx, ref.GroupKind(), version)
	switch {
	case errors.Is(err, errNotServed):
		r.into.listed(model.Scope{Group: ref.Group, Kind: ref.Kind})
		return
	case err != nil:
		r.into.failed(err, model.Scope{Group: ref.Group, Kind: ref.Kind}, "get the list of APIs")
		return
	case !kind.namespaced:
		ref.Namespace = ""
	case !isNamespace(ref.Namespace):
		return
	}
	var body kube.Fields
	err = r.client.get(ctx, kind.path(ref.Namespace)+"/"+url.PathEscape(ref.Name), nil, &body)
	if err != nil {
		r.record(err, model.Scope(ref), kind.permission("get", ref.Namespace))
		return
	}
	if ref.Is("", "Secret") && body != nil && body["data"] == nil {
		// This one is known to have no keys.
		body["data"] = map[string]any{}
	}
	r.into.addBody(body)
}

// crdsOf names the CRDs of the custom kinds among some objects.
func (r *kubeReader) crdsOf(ctx context.Context, objects []argo.ResourceStatus) []kube.Ref {
	var crds []kube.Ref
	for _, object := range objects {
		// The schemas of Argo CD's own kinds are large, and tell nothing new.
		isArgoCDKind := object.Is(argo.Group, argo.ApplicationKind) || object.Is(argo.Group, argo.ApplicationSetKind)
		if kube.IsBuiltInGroup(object.Group) || isArgoCDKind {
			continue
		}
		if kind, err := r.resourceOf(ctx, object.GroupKind(), object.Version); err == nil {
			crds = append(crds, kube.Ref{Group: crdKind.Group, Kind: crdKind.Kind, Name: kind.qualified()})
		}
	}
	return crds
}

// readEvents keeps the events about the Applications, about what the snapshot holds, and about the pods of the apps'
// workloads, even those that are gone.
func (r *kubeReader) readEvents(ctx context.Context, apps []argo.Application, own []argo.ResourceStatus) {
	wanted := map[kube.Ref]bool{}
	namespaces := map[string]bool{}
	for _, app := range apps {
		wanted[app.Ref()] = true
		namespaces[app.Namespace] = true
	}
	for _, object := range own {
		wanted[object.Ref] = true
		// The events of cluster-scoped objects go to the namespace default.
		namespaces[cmp.Or(object.Namespace, "default")] = true
	}
	known := model.MergeSnapshots(r.into.snapshot)
	isWanted := func(ref kube.Ref) bool { return wanted[ref] || known.Object(ref) != nil }
	inParallel(slices.Sorted(maps.Keys(namespaces)), func(namespace string) {
		if !isNamespace(namespace) {
			return
		}
		err := r.list(ctx, events, namespace, url.Values{}, func(event kube.Fields) {
			if slices.ContainsFunc(evidence.Lineage(known, evidence.EventObject(event)), isWanted) {
				r.into.addBody(event)
			}
		})
		r.into.failed(err, model.Scope{Kind: events.Kind, Namespace: namespace}, events.permission("list", namespace))
	})
}
