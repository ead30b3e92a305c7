package edit

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// removing is the alternative that takes a key or a list item out of an object.
func removing(obj *model.Object, path kube.Path) alternative {
	old := valueAt(obj, path)
	want := field{verb: splice.Remove, path: splice.Path(path), holders: holdersOf(obj, path)}
	if isScalar(old) {
		want.old = scalarText(old)
	}
	parent := path[:len(path)-1]
	key, isKey := path[len(path)-1].(string)
	if isKey {
		// A key that renders as null is still there, and tells the API server to clear the field at each sync.
		isGone := func(after subject) bool {
			_, isThere := kube.AsFields(valueAt(after.obj, parent))[key]
			return !isThere
		}
		return alternative{fields: []field{want}, touches: []leaf{leafOf(path)}, met: isGone}
	}
	before := countOf(valueAt(obj, parent), old)
	hasOneLess := func(after subject) bool { return before == 0 || countOf(valueAt(after.obj, parent), old) < before }
	return alternative{fields: []field{want}, touches: []leaf{leafOf(parent)}, met: hasOneLess}
}

func countOf(list, item any) int {
	items, _ := list.([]any)
	count := 0
	for _, other := range items {
		if reflect.DeepEqual(other, item) {
			count++
		}
	}
	return count
}

// itemRemovalsLast orders changes so that none shifts an index that a later one uses.
func itemRemovalsLast(changes []model.Change) []model.Change {
	rank := func(change model.Change) int {
		if change.Op != model.Remove {
			return model.AtEnd
		}
		if index, isItem := change.Path[len(change.Path)-1].(int); isItem {
			return index
		}
		return model.AtEnd
	}
	return slices.SortedStableFunc(slices.Values(changes), func(a, b model.Change) int {
		return cmp.Compare(rank(b), rank(a))
	})
}
