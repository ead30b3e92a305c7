package parity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// differences compares two sets of objects, whatever their order. Of a volatile object only the kind is compared.
func differences(ours []*model.Object, theirs []kube.Fields, namespace string) []string {
	for _, object := range theirs {
		dropClusterNamespace(object)
	}
	left := lastOfEach(theirs, namespace)
	take := func(matches func(kube.Fields) bool) kube.Fields {
		at := slices.IndexFunc(left, matches)
		if at < 0 {
			return nil
		}
		taken := left[at]
		left = slices.Delete(left, at, at+1)
		return taken
	}
	var found []string
	var volatile []*model.Object
	for _, object := range ours {
		var body kube.Fields
		_ = json.Unmarshal(object.JSON, &body) // a failure shows as a difference
		dropClusterNamespace(body)
		id := identity(body, namespace)
		switch twin := take(func(other kube.Fields) bool { return identity(other, namespace) == id }); {
		case twin == nil && object.Volatile:
			volatile = append(volatile, object)
		case twin == nil:
			found = append(found, fmt.Sprintf("%s: only we render it", object.Ref))
		case !object.Volatile:
			if field, differs := firstDifference(map[string]any(body), map[string]any(twin)); differs {
				found = append(found, fmt.Sprintf("%s: %s differs", object.Ref, field))
			}
		}
	}
	for _, object := range volatile {
		if take(func(other kube.Fields) bool { return other.String("kind") == object.Kind }) == nil {
			found = append(found, fmt.Sprintf("%s: only we render it", object.Ref))
		}
	}
	for _, object := range left {
		name := object.String("kind") + " " + object.String("metadata", "name")
		found = append(found, name+": only the program renders it")
	}
	return found
}

// dropClusterNamespace does as Argo CD does. Kustomize gives a namespace to each kind that is newer than its schema.
func dropClusterNamespace(object kube.Fields) {
	kind := kyaml.TypeMeta{APIVersion: object.String("apiVersion"), Kind: object.String("kind")}
	if openapi.IsCertainlyClusterScoped(kind) {
		delete(object.Map("metadata"), "namespace")
	}
}

func identity(object kube.Fields, namespace string) kube.Ref {
	group, _, _ := strings.Cut(object.String("apiVersion"), "/")
	return kube.Ref{
		Group: group, Kind: object.String("kind"), Namespace: cmp.Or(object.String("metadata", "namespace"), namespace),
		Name: cmp.Or(object.String("metadata", "name"), object.String("metadata", "generateName")),
	}
}

// lastOfEach drops what Argo CD would: each named object that a later one repeats.
func lastOfEach(objects []kube.Fields, namespace string) []kube.Fields {
	var kept []kube.Fields
	seen := map[kube.Ref]bool{}
	for _, object := range slices.Backward(objects) {
		if id := identity(object, namespace); !seen[id] || object.String("metadata", "name") == "" {
			seen[id] = true
			kept = append(kept, object)
		}
	}
	slices.Reverse(kept)
	return kept
}

// firstDifference returns the path of a field that differs, such as .spec.ports[0].port.
func firstDifference(a, b any) (path string, differs bool) {
	if reflect.DeepEqual(a, b) {
		return "", false
	}
	if fieldsA, fieldsB := kube.AsFields(a), kube.AsFields(b); fieldsA != nil && fieldsB != nil {
		for _, key := range slices.Concat(slices.Sorted(maps.Keys(fieldsA)), slices.Sorted(maps.Keys(fieldsB))) {
			valueA, inA := fieldsA[key]
			valueB, inB := fieldsB[key]
			if inner, differs := firstDifference(valueA, valueB); differs || inA != inB {
				return "." + key + inner, true
			}
		}
	}
	listA, _ := a.([]any)
	listB, _ := b.([]any)
	for i := range min(len(listA), len(listB)) {
		if inner, differs := firstDifference(listA[i], listB[i]); differs {
			return fmt.Sprintf("[%d]%s", i, inner), true
		}
	}
	return "", true
}
