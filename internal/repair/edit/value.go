package edit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// valueOf turns the value of a change into one that can be written.
func valueOf(value any) *splice.Value {
	switch value := value.(type) {
	case model.Map:
		entries := splice.Map()
		for _, entry := range value {
			entries = entries.With(entry.Key, valueOf(entry.Value))
		}
		return entries
	case map[string]any:
		return valueOf(sortedMap(value))
	case kube.Fields:
		return valueOf(sortedMap(value))
	case nil:
		return splice.Null()
	case int64:
		return splice.Int(int(value))
	case []any:
		var items []*splice.Value
		for _, item := range value {
			items = append(items, valueOf(item))
		}
		return splice.List(items...)
	case bool:
		return splice.Bool(value)
	case int:
		return splice.Int(value)
	case float64:
		return splice.Number(value)
	}
	text := fmt.Sprint(value)
	if _, err := strconv.Atoi(text); err == nil {
		return splice.Quoted(text)
	}
	return splice.String(text)
}

func sortedMap(fields map[string]any) model.Map {
	entries := model.Map{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		entries = append(entries, model.Entry{Key: key, Value: fields[key]})
	}
	return entries
}

// bodyFor returns an object's fields, with a CRD's schemas if the path may lead into them.
func bodyFor(obj *model.Object, path kube.Path) kube.Fields {
	if obj.Kind == "CustomResourceDefinition" && path.IsUnder(kube.Path{"spec", "versions"}) {
		return wholeBody(obj)
	}
	return obj.Body
}

func valueAt(obj *model.Object, path kube.Path) any { return bodyFor(obj, path).At(path) }

func isScalar(value any) bool {
	_, isList := value.([]any)
	return value != nil && !isList && kube.AsFields(value) == nil
}

// scalarText writes a rendered scalar as YAML would, without quotes.
func scalarText(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// includes reports whether a rendered value has all that a change's value asks for. A template may add more.
func includes(rendered, wanted any) bool {
	switch wanted := wanted.(type) {
	case model.Map:
		fields := kube.AsFields(rendered)
		return fields != nil && !slices.ContainsFunc(wanted, func(entry model.Entry) bool {
			return !includes(fields[entry.Key], entry.Value)
		})
	case []any:
		items, isList := rendered.([]any)
		return isList && !slices.ContainsFunc(wanted, func(item any) bool { return !anyIncludes(items, item) })
	case map[string]any:
		return includes(rendered, sortedMap(wanted))
	case kube.Fields:
		return includes(rendered, sortedMap(wanted))
	case string, nil:
		return rendered == wanted
	}
	_, isQuoted := rendered.(string)
	return rendered != nil && !isQuoted && scalarText(rendered) == scalarText(wanted)
}

func anyIncludes(rendered []any, wanted any) bool {
	return slices.ContainsFunc(rendered, func(item any) bool { return includes(item, wanted) })
}

// withValue sets a path in a tree that is being built, where no other type can block the path.
func withValue(tree *splice.Value, path splice.Path, value *splice.Value) *splice.Value {
	if changed, err := tree.Changed(splice.Op{Path: path, Value: value}); err == nil {
		return changed
	}
	return tree
}

func pathOf(keys []string) splice.Path { return splice.Path(kube.PathOf(keys...)) }

func dotted(keys []string) string { return strings.Join(keys, ".") }
