package fake

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// exists reports whether an object is there or is given. A kind that the fakes don't follow counts as there.
func (f *Fakes) exists(ref kube.Ref) bool {
	_, found := f.lookUp(ref)
	return found
}

// lookUp returns no object for one that merely counts as there. The namespace "*" stands for any.
func (f *Fakes) lookUp(ref kube.Ref) (object kube.Fields, found bool) {
	unscoped := ref
	unscoped.Namespace = ""
	if f.given[ref] || f.given[unscoped] {
		return nil, true
	}
	resource, followed := f.resourceOf(ref.GroupKind())
	if !followed {
		return nil, kube.IsBuiltInGroup(ref.Group)
	}
	if ref.Namespace == "*" {
		sameName := func(given kube.Ref) bool { return given.Name == ref.Name && given.Kind == ref.Kind }
		objects := f.api.List(resource)
		at := slices.IndexFunc(objects, func(each kube.Fields) bool { return kubeapi.Name(each) == ref.Name })
		if at < 0 {
			return nil, slices.ContainsFunc(f.config.Given, sameName)
		}
		return objects[at], true
	}
	if object = f.api.Find(resource, ref.Namespace, ref.Name); object == nil {
		object = f.api.Find(resource, "", ref.Name)
	}
	return object, object != nil
}

func (f *Fakes) resourceOf(kind kube.GroupKind) (kubeapi.Resource, bool) {
	if kube.IsBuiltInGroup(kind.Group) {
		resource, followed := map[string]kubeapi.Resource{
			"Secret": kubeapi.Secrets, "ConfigMap": kubeapi.ConfigMaps, "ServiceAccount": kubeapi.ServiceAccounts,
			"Service": kubeapi.Services, "Namespace": kubeapi.Namespaces, "PersistentVolume": kubeapi.Volumes,
			"PersistentVolumeClaim": kubeapi.Claims, "StorageClass": kubeapi.StorageClasses,
			"Deployment": kubeapi.Deployments, "StatefulSet": kubeapi.StatefulSets, "DaemonSet": kubeapi.DaemonSets,
			"CustomResourceDefinition": kubeapi.CRDs,
		}[kind.Kind]
		return resource, followed
	}
	for _, crd := range f.api.List(kubeapi.CRDs) {
		if kindDefinedBy(crd) == kind {
			return servedBy(crd)
		}
	}
	return kubeapi.Resource{}, false
}

func kindDefinedBy(crd kube.Fields) kube.GroupKind {
	return kube.GroupKind{Group: crd.String("spec", "group"), Kind: crd.String("spec", "names", "kind")}
}

// servedBy returns the collection that a CRD adds, once it is served.
func servedBy(crd kube.Fields) (kubeapi.Resource, bool) {
	resource := kubeapi.Resource{Group: crd.String("spec", "group"), Resource: crd.String("spec", "names", "plural")}
	for _, version := range crd.List("spec", "versions") {
		preferred := resource.Version == "" || version.Bool("storage")
		if version.Bool("served") && preferred {
			resource.Version = version.String("name")
		}
	}
	return resource, resource.Version != "" && kubeapi.Holds(crd, "Established")
}
