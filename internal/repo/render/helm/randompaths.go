package helm

import (
	"maps"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// randomPaths lists the fields of an object that the same document has otherwise in the second render.
func randomPaths(object *model.Object, otherDocument string) []kube.Path {
	parsed, _ := manifest.ReadStream("", []byte(otherDocument)) // without a second object, no field is known
	for _, other := range parsed.Objects {
		if len(parsed.Objects) == 1 || other.Ref == object.Ref {
			return differingPaths(nil, map[string]any(object.Body), map[string]any(other.Body))
		}
	}
	return nil
}

func differingPaths(at kube.Path, first, second any) []kube.Path {
	if reflect.DeepEqual(first, second) {
		return nil
	}
	var paths []kube.Path
	fields, otherFields := kube.AsFields(first), kube.AsFields(second)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		paths = append(paths, differingPaths(at.With(key), fields[key], otherFields[key])...)
	}
	items, _ := first.([]any)
	if otherItems, _ := second.([]any); len(items) == len(otherItems) {
		for i := range items {
			paths = append(paths, differingPaths(at.With(i), items[i], otherItems[i])...)
		}
	}
	if paths == nil {
		return []kube.Path{at}
	}
	return paths
}
