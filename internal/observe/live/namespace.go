package live

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// maxPodsKept bounds the well pods of one owner, and apart from those its unwell ones. A DaemonSet may have thousands.
const maxPodsKept = 20

var (
	events = coreResource("Event", "events")
	// operatorMade are the kinds through which a custom resource owns its pods.
	operatorMade = []resource{
		groupResource("apps", "v1", "Deployment", "deployments"),
		groupResource("apps", "v1", "StatefulSet", "statefulsets"),
		groupResource("apps", "v1", "DaemonSet", "daemonsets"),
	}
	// workloadMade lists owners before what they own.
	workloadMade = []resource{
		groupResource("apps", "v1", "ReplicaSet", "replicasets"),
		groupResource("batch", "v1", "Job", "jobs"),
		coreResource("Pod", "pods"),
	}
	// aroundWorkloads bear on a namespace's workloads, whoever made them.
	aroundWorkloads = []resource{
		coreResource("PersistentVolumeClaim", "persistentvolumeclaims"),
		coreResource("ResourceQuota", "resourcequotas"),
		coreResource("LimitRange", "limitranges"),
		groupResource("autoscaling", "v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
	}
)

// A namespace is one in which the stuck apps may run pods. It is read once for all of them.
type namespace struct {
	name string
	// owners are the apps' objects, and all that those have so far been found to own.
	owners         map[kube.Ref]bool
	hasCustomKinds bool
}

func namespacesOf(own []argo.ResourceStatus) []*namespace {
	byName := map[string]*namespace{}
	for _, object := range own {
		isCustom := !kube.IsBuiltInGroup(object.Group) && object.Group != argo.Group
		mayRunPods := isCustom || kube.PodSpecPath(object.GroupKind()) != nil
		if !mayRunPods && !object.Is("", "PersistentVolumeClaim") {
			continue
		}
		n := cmp.Or(byName[object.Namespace], &namespace{name: object.Namespace, owners: map[kube.Ref]bool{}})
		n.owners[object.Ref] = true
		n.hasCustomKinds = n.hasCustomKinds || isCustom
		if isNamespace(n.name) {
			byName[n.name] = n
		}
	}
	return slices.Collect(maps.Values(byName))
}

func (r *kubeReader) readNamespace(ctx context.Context, n *namespace) {
	kinds := workloadMade
	if n.hasCustomKinds {
		kinds = slices.Concat(operatorMade, workloadMade)
	}
	for _, kind := range kinds {
		r.readOwned(ctx, n, kind)
	}
	for _, kind := range aroundWorkloads {
		r.readAll(ctx, kind, n.name)
	}
}

// readOwned keeps the objects of a kind that the apps own. The rest of a shared namespace is dropped as it arrives.
func (r *kubeReader) readOwned(ctx context.Context, n *namespace, kind resource) {
	type group struct {
		owner kube.Ref
		well  bool
	}
	kept := map[group]int{}
	err := r.list(ctx, kind, n.name, url.Values{}, func(body kube.Fields) {
		ref := kube.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: n.name, Name: body.String("metadata", "name")}
		object := model.LiveObject{Ref: ref, Body: body}
		owners := object.Owners()
		at := slices.IndexFunc(owners, func(owner kube.Ref) bool { return n.owners[owner] })
		if at < 0 {
			return
		}
		if kind.Kind == "Pod" {
			siblings := group{owners[at], kube.PodIsWell(body)}
			if kept[siblings]++; kept[siblings] > maxPodsKept {
				return
			}
		}
		n.owners[ref] = true
		r.into.add(object)
	})
	scope := model.Scope{Group: kind.Group, Kind: kind.Kind, Namespace: n.name}
	r.into.failed(err, scope, kind.permission("list", n.name))
}

// referencesIn lists the Secrets, ConfigMaps and ServiceAccounts that the snapshot's pods and workloads name.
func referencesIn(snapshot *model.Snapshot) []kube.Ref {
	var refs []kube.Ref
	for _, object := range snapshot.All() {
		spec := kube.PodSpec(object.GroupKind(), object.Body)
		// An old ReplicaSet names what nothing needs any more.
		if spec == nil || object.Is("apps", "ReplicaSet") {
			continue
		}
		add := func(kind string, names ...string) {
			for _, name := range names {
				refs = append(refs, kube.Ref{Kind: kind, Namespace: object.Namespace, Name: name})
			}
		}
		add("ServiceAccount", spec.String("serviceAccountName"))
		for _, secret := range spec.List("imagePullSecrets") {
			add("Secret", secret.String("name"))
		}
		for _, volume := range spec.List("volumes") {
			// Kubernetes adds this one to every pod.
			if strings.HasPrefix(volume.String("name"), "kube-api-access-") {
				continue
			}
			for _, source := range append(volume.List("projected", "sources"), volume) {
				add("Secret", source.String("secret", "secretName"), source.String("secret", "name"))
				add("ConfigMap", source.String("configMap", "name"))
			}
		}
		for _, container := range kube.Containers(spec) {
			for _, source := range slices.Concat(container.List("env"), container.List("envFrom")) {
				add("Secret", source.String("valueFrom", "secretKeyRef", "name"), source.String("secretRef", "name"))
				add("ConfigMap", source.String("valueFrom", "configMapKeyRef", "name"), source.String("configMapRef", "name"))
			}
		}
	}
	return refs
}
