package facts

import (
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
)

// ListSuffix ends the key of a map that stands for the list of its values. Merge patches replace a list whole,
// so two rules could not otherwise change the same list.
const ListSuffix = "[]"

// Substitute returns a copy of a body with replace applied to each key and text.
func Substitute(body kube.Fields, replace func(string) string) kube.Fields {
	return kube.AsFields(substitute(body, replace))
}

func substitute(value any, replace func(string) string) any {
	switch v := value.(type) {
	case string:
		return replace(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = substitute(item, replace)
		}
		return items
	}
	fields := kube.AsFields(value)
	if fields == nil {
		return value
	}
	out := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		out[replace(key)] = substitute(fields[key], replace)
	}
	return out
}

// Manifest turns the maps of a body that stand for lists back into lists.
func Manifest(body kube.Fields) map[string]any {
	out := make(map[string]any, len(body))
	for key, value := range body {
		fields := kube.AsFields(value)
		name, isList := strings.CutSuffix(key, ListSuffix)
		switch {
		case fields == nil:
			out[key] = value
		case !isList:
			out[key] = Manifest(fields)
		case len(fields) > 0:
			var items []any
			for _, itemKey := range slices.Sorted(maps.Keys(fields)) {
				items = append(items, Manifest(fields.Map(itemKey)))
			}
			out[name] = items
		}
	}
	return out
}
