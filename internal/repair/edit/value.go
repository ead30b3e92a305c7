package edit

import (
	"fmt"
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
		return splice.Int(int(value))
	}
	text := fmt.Sprint(value)
	if _, err := strconv.Atoi(text); err == nil {
		return splice.Quoted(text)
	}
	return splice.String(text)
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
	case string:
		return rendered == wanted
	}
	return rendered != nil && scalarText(rendered) == scalarText(wanted)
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
