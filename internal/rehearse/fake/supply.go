package fake

import (
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// placeholderAnnotation marks an object that a fake made. Such a Secret or ConfigMap counts as having every key.
const placeholderAnnotation = "syncmend.dev/placeholder"

// Supply is an object that something other than Argo CD creates, such as a CRD that an operator registers.
// It is created once its namespace exists and its conditions hold.
type Supply struct {
	Object kube.Fields
	// AfterPod, if set, is the start of the "namespace/name" of a Pod that must be ready, or must have succeeded.
	AfterPod string
	// AfterObject, if set, must exist, and be ready if it is an operator's.
	AfterObject kube.Ref
}

// AddSupply has an object created when its time comes.
func (f *Fakes) AddSupply(supply Supply) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.supplies = append(f.supplies, &supply)
}

func (f *Fakes) createSupplies() {
	f.mu.Lock()
	supplies := slices.Clone(f.supplies)
	f.mu.Unlock()
	for _, supply := range supplies {
		if !f.isDue(supply) {
			continue
		}
		podNamespace, _, _ := strings.Cut(supply.AfterPod, "/")
		if podNamespace != "" {
			f.work("operators", podNamespace)
		}
		if err := f.api.Create(supply.Object); err == nil || apierrors.IsInvalid(err) {
			f.mu.Lock()
			f.supplies = slices.DeleteFunc(f.supplies, func(other *Supply) bool { return other == supply })
			f.mu.Unlock()
		}
	}
}

func (f *Fakes) isDue(supply *Supply) bool {
	namespace := kubeapi.Namespace(supply.Object)
	if namespace != "" && f.api.Find(kubeapi.Namespaces, "", namespace) == nil {
		return false
	}
	if supply.AfterObject.Kind != "" && !f.isReady(supply.AfterObject) {
		return false
	}
	return supply.AfterPod == "" || slices.ContainsFunc(f.api.List(kubeapi.Pods), func(pod kube.Fields) bool {
		hasRun := kubeapi.Holds(pod, "Ready") || pod.String("status", "phase") == "Succeeded"
		return hasRun && strings.HasPrefix(kubeapi.Key(pod), supply.AfterPod)
	})
}

// Placeholder makes the least object that meets a need for ref. It is nil for a kind that has none.
func Placeholder(ref kube.Ref) kube.Fields {
	metadata := map[string]any{"name": ref.Name, "annotations": map[string]any{placeholderAnnotation: "true"}}
	if !kube.IsClusterScoped(ref.Kind) {
		metadata["namespace"] = ref.Namespace
	}
	object := kube.Fields{"apiVersion": strings.TrimPrefix(ref.Group+"/v1", "/"), "kind": ref.Kind, "metadata": metadata}
	if !kube.IsBuiltInGroup(ref.Group) {
		return nil
	}
	switch ref.Kind {
	case "Secret", "ConfigMap", "ServiceAccount", "Namespace":
	case "Service":
		object["spec"] = kube.Fields{"ports": []any{kube.Fields{"port": 443}}}
	case "PersistentVolumeClaim":
		size := kube.Fields{"requests": kube.Fields{"storage": "1Gi"}}
		object["spec"] = kube.Fields{"accessModes": []any{"ReadWriteOnce"}, "resources": size}
	case "StorageClass":
		object["provisioner"] = "example.com/placeholder"
	case "PriorityClass":
		object["value"] = 0
	case "RuntimeClass":
		object["handler"] = "placeholder"
	default:
		return nil
	}
	return object
}
