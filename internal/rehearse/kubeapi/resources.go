package kubeapi

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// Resource names a collection of the API.
type Resource = schema.GroupVersionResource

// The collections that a rehearsal reads and writes.
var (
	Pods            = Resource{Version: "v1", Resource: "pods"}
	Events          = Resource{Version: "v1", Resource: "events"}
	Secrets         = Resource{Version: "v1", Resource: "secrets"}
	ConfigMaps      = Resource{Version: "v1", Resource: "configmaps"}
	Services        = Resource{Version: "v1", Resource: "services"}
	ServiceAccounts = Resource{Version: "v1", Resource: "serviceaccounts"}
	Namespaces      = Resource{Version: "v1", Resource: "namespaces"}
	Nodes           = Resource{Version: "v1", Resource: "nodes"}
	Claims          = Resource{Version: "v1", Resource: "persistentvolumeclaims"}
	Volumes         = Resource{Version: "v1", Resource: "persistentvolumes"}
	Deployments     = Resource{Group: "apps", Version: "v1", Resource: "deployments"}
	ReplicaSets     = Resource{Group: "apps", Version: "v1", Resource: "replicasets"}
	StatefulSets    = Resource{Group: "apps", Version: "v1", Resource: "statefulsets"}
	DaemonSets      = Resource{Group: "apps", Version: "v1", Resource: "daemonsets"}
	Jobs            = Resource{Group: "batch", Version: "v1", Resource: "jobs"}
	Autoscalers     = Resource{Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"}
	Ingresses       = Resource{Group: "networking.k8s.io", Version: "v1", Resource: "ingresses"}
	StorageClasses  = Resource{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses"}
	CRDs            = Resource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	Applications    = Resource{Group: argo.Group, Version: "v1alpha1", Resource: "applications"}
	ApplicationSets = Resource{Group: argo.Group, Version: "v1alpha1", Resource: "applicationsets"}
)

// Name is an object's name.
func Name(object kube.Fields) string { return object.String("metadata", "name") }

// Namespace is an object's namespace.
func Namespace(object kube.Fields) string { return object.String("metadata", "namespace") }

// UID is an object's uid.
func UID(object kube.Fields) string { return object.String("metadata", "uid") }

// Key is "namespace/name".
func Key(object kube.Fields) string { return Namespace(object) + "/" + Name(object) }

// RefOf names an object.
func RefOf(object kube.Fields) kube.Ref {
	kind := object.GroupKind()
	return kube.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: Namespace(object), Name: Name(object)}
}

// Number is the number at a path, or 0.
func Number(object kube.Fields, path ...string) int {
	number, _ := object.Int(path...)
	return number
}

// Condition returns the entry of status.conditions with this type, or nil.
func Condition(object kube.Fields, conditionType string) kube.Fields {
	for _, condition := range object.List("status", "conditions") {
		if condition.String("type") == conditionType {
			return condition
		}
	}
	return nil
}

// Holds reports whether an object's condition of this type is true.
func Holds(object kube.Fields, conditionType string) bool {
	return Condition(object, conditionType).String("status") == "True"
}

// Definition describes a custom kind.
type Definition struct {
	kube.GroupKind
	Plural        string
	Versions      []string
	ClusterScoped bool
	// Status gives the kind a status subresource.
	Status bool
}

// CRD makes a CustomResourceDefinition that accepts any fields.
func (d Definition) CRD() kube.Fields {
	anyFields := kube.Fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
	var versions []any
	for i, name := range d.Versions {
		version := map[string]any{
			"name": name, "served": true, "storage": i == 0, "schema": kube.Fields{"openAPIV3Schema": anyFields},
		}
		if d.Status {
			version["subresources"] = kube.Fields{"status": kube.Fields{}}
		}
		versions = append(versions, version)
	}
	scope := "Namespaced"
	if d.ClusterScoped {
		scope = "Cluster"
	}
	// The API server demands this annotation for a group under k8s.io, and ignores it elsewhere.
	approval := kube.Fields{"api-approved.kubernetes.io": "unapproved, a stand-in"}
	return kube.Fields{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "CustomResourceDefinition",
		"metadata":   map[string]any{"name": d.Plural + "." + d.Group, "annotations": approval},
		"spec": map[string]any{
			"group":    d.Group,
			"scope":    scope,
			"names":    map[string]any{"kind": d.Kind, "plural": d.Plural},
			"versions": versions,
		},
	}
}
