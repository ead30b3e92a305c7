package kube

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ImmutableField is a field that the API server doesn't let change once the object exists.
type ImmutableField struct {
	Path Path
	// Value is the field as the API server compares it: with its default filled in, and nil if it is empty.
	Value any
	// ServerFills is set when the cluster chooses a value for a manifest that has none.
	ServerFills bool
}

// ImmutableFields lists the immutable fields of a manifest or a live object. One kind always gives the same paths,
// except that the data of a ConfigMap or Secret counts only under immutable: true.
//
// A binding's roleRef is left out, since Argo CD replaces the binding when that changes.
func ImmutableFields(kind GroupKind, object Fields) []ImmutableField {
	withDefault := func(fallback any, keys ...string) ImmutableField {
		value := withoutEmpty(object.Get(keys...))
		if value == nil {
			value = fallback
		}
		return ImmutableField{Path: PathOf(keys...), Value: value}
	}
	plain := func(keys ...string) ImmutableField { return withDefault(nil, keys...) }
	filled := func(keys ...string) ImmutableField {
		return ImmutableField{Path: PathOf(keys...), Value: object.Get(keys...), ServerFills: true}
	}
	switch kind {
	case GroupKind{"apps", "Deployment"}, GroupKind{"apps", "DaemonSet"}, GroupKind{"apps", "ReplicaSet"}:
		return []ImmutableField{plain("spec", "selector")}
	case GroupKind{"apps", "StatefulSet"}:
		return []ImmutableField{
			plain("spec", "selector"), plain("spec", "serviceName"),
			withDefault("OrderedReady", "spec", "podManagementPolicy"),
			{Path: Path{"spec", "volumeClaimTemplates"}, Value: claimTemplates(object)},
		}
	case GroupKind{"batch", "Job"}:
		return []ImmutableField{plain("spec", "template"), withDefault("NonIndexed", "spec", "completionMode")}
	case GroupKind{"", "PersistentVolumeClaim"}:
		return []ImmutableField{
			filled("spec", "storageClassName"), filled("spec", "volumeName"), plain("spec", "accessModes"),
			withDefault("Filesystem", "spec", "volumeMode"), plain("spec", "selector"),
		}
	case GroupKind{"", "Service"}:
		if object.String("spec", "type") == "ExternalName" {
			return nil
		}
		clusterIP := plain("spec", "clusterIP")
		clusterIP.ServerFills = clusterIP.Value == nil
		return []ImmutableField{clusterIP}
	case GroupKind{"", "ConfigMap"}, GroupKind{"", "Secret"}:
		var fields []ImmutableField
		if kind.Kind == "Secret" {
			fields = append(fields, withDefault("Opaque", "type"))
		}
		if object.Bool("immutable") {
			fields = append(fields, plain("data"), plain("binaryData"), plain("stringData"))
		}
		return fields
	case GroupKind{"storage.k8s.io", "StorageClass"}:
		return []ImmutableField{
			plain("provisioner"), plain("parameters"),
			withDefault("Delete", "reclaimPolicy"), withDefault("Immediate", "volumeBindingMode"),
		}
	case GroupKind{"scheduling.k8s.io", "PriorityClass"}:
		return []ImmutableField{plain("value"), withDefault("PreemptLowerPriority", "preemptionPolicy")}
	case GroupKind{"networking.k8s.io", "IngressClass"}:
		return []ImmutableField{plain("spec", "controller")}
	case GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}:
		return []ImmutableField{plain("spec", "scope")}
	}
	return nil
}

// claimTemplates keeps of each template what the API server neither adds nor respells.
func claimTemplates(statefulSet Fields) any {
	var templates []any
	for _, template := range statefulSet.List("spec", "volumeClaimTemplates") {
		spec := MergePatch(template.Map("spec"), Fields{"resources": nil})
		if spec["volumeMode"] == "Filesystem" {
			delete(spec, "volumeMode")
		}
		spec["storage"] = canonicalQuantity(template.Get("spec", "resources", "requests", "storage"))
		metadata := template.Map("metadata")
		templates = append(templates, []any{
			metadata["name"], withoutEmpty(metadata["labels"]), withoutEmpty(metadata["annotations"]), withoutEmpty(spec),
		})
	}
	return withoutEmpty(templates)
}

func canonicalQuantity(value any) any {
	quantity, err := resource.ParseQuantity(fmt.Sprint(value))
	if err != nil {
		return value
	}
	return quantity.Value()
}

// withoutEmpty drops the nulls and the empty maps, lists and strings, which the API server takes for absent.
func withoutEmpty(value any) any {
	if fields := AsFields(value); fields != nil {
		kept := map[string]any{}
		for key, inner := range fields {
			if inner = withoutEmpty(inner); inner != nil {
				kept[key] = inner
			}
		}
		if len(kept) == 0 {
			return nil
		}
		return kept
	}
	items, isList := value.([]any)
	if value == "" || (isList && len(items) == 0) {
		return nil
	}
	if !isList {
		return value
	}
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = withoutEmpty(item)
	}
	return items
}
