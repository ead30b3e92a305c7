package drift

import (
	"maps"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
)

// field is one place at which the predicted object and the live one differ. A value is nil where it is absent.
type field struct {
	// path counts a list's items as Git has them, and livePath as the cluster does.
	path, livePath  kube.Path
	rendered        any
	predicted, live any
}

func fieldsThatDiffer(rendered, predicted, live kube.Fields) []field {
	all := field{rendered: rendered, predicted: predicted, live: live}.split()
	// The server gives each object in the version that is asked for.
	return slices.DeleteFunc(all, func(f field) bool { return len(f.path) == 0 || f.path.String() == "apiVersion" })
}

// split narrows a difference down to the smallest fields that hold it.
func (f field) split() []field {
	if reflect.DeepEqual(f.predicted, f.live) {
		return nil
	}
	predicted, live := kube.AsFields(f.predicted), kube.AsFields(f.live)
	isMetadataMap := len(f.path) == 2 && f.path[0] == "metadata" && (predicted != nil || live != nil)
	if areMaps := predicted != nil && live != nil; !areMaps && !isMetadataMap {
		return f.splitList()
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(predicted)), maps.Keys(live))
	slices.Sort(keys)
	var found []field
	for _, key := range slices.Compact(keys) {
		found = append(found, field{
			path: f.path.With(key), livePath: f.livePath.With(key),
			rendered: kube.AsFields(f.rendered)[key], predicted: predicted[key], live: live[key],
		}.split()...)
	}
	return found
}

func (f field) splitList() []field {
	predicted, _ := f.predicted.([]any)
	live, _ := f.live.([]any)
	rendered, _ := f.rendered.([]any)
	if len(predicted) == 0 || len(predicted) != len(live) || isReordered(predicted, live) {
		return f.splitByName(rendered, predicted, live)
	}
	var found []field
	for i := range predicted {
		found = append(found, f.item(rendered, predicted[i], live[i], i).split()...)
	}
	return found
}

// splitByName compares lists of unequal length item by item, if all items have names.
func (f field) splitByName(rendered, predicted, live []any) []field {
	isUnnamed := func(item any) bool { return nameOf(item) == "" }
	if len(predicted) == len(live) || len(live) == 0 || slices.ContainsFunc(slices.Concat(predicted, live), isUnnamed) {
		return []field{f}
	}
	var found []field
	for i, item := range predicted {
		if at := indexOfName(live, nameOf(item)); at >= 0 {
			found = append(found, f.item(rendered, item, live[at], at).split()...)
		} else {
			missing := f.item(rendered, item, nil, i)
			missing.livePath = f.livePath.With(len(live))
			found = append(found, missing)
		}
	}
	for i, item := range live {
		if indexOfName(predicted, nameOf(item)) < 0 {
			found = append(found, field{path: f.path.With(i), livePath: f.livePath.With(i), live: item})
		}
	}
	if found == nil {
		return []field{f}
	}
	return found
}

// item is the field for one item of a list. A merge may have moved it from where Git has it.
func (f field) item(rendered []any, predicted, live any, liveIndex int) field {
	item := field{path: f.path.With(liveIndex), livePath: f.livePath.With(liveIndex), predicted: predicted, live: live}
	index := slices.IndexFunc(rendered, func(written any) bool { return contains(predicted, written) })
	if index < 0 && nameOf(predicted) != "" {
		index = indexOfName(rendered, nameOf(predicted))
	}
	staysInPlace := liveIndex < len(rendered) && (index < 0 || contains(predicted, rendered[liveIndex]))
	if staysInPlace {
		index = liveIndex
	}
	if index >= 0 {
		item.path = f.path.With(index)
		item.rendered = rendered[index]
	}
	return item
}

func nameOf(item any) string { return kube.AsFields(item).String("name") }

func indexOfName(items []any, name string) int {
	return slices.IndexFunc(items, func(item any) bool { return nameOf(item) == name })
}

// contains reports whether a value has all that another has, and in the same places.
func contains(whole, part any) bool { return reflect.DeepEqual(keepOnly(part, whole), part) }

// isReordered reports whether the live list has the same items in another order.
func isReordered(predicted, live []any) bool {
	if len(predicted) != len(live) || slices.EqualFunc(live, predicted, contains) {
		return false
	}
	left := slices.Clone(live)
	for _, item := range predicted {
		at := slices.IndexFunc(left, func(other any) bool { return contains(other, item) })
		if at < 0 {
			return false
		}
		left = slices.Delete(left, at, at+1)
	}
	return true
}
