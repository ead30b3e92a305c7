package kube

import (
	"fmt"
	"slices"
	"strings"
)

// Path leads to a field of an object. Each step is a string, for a key, or an int, for an item of a list.
type Path []any

// PathOf is the path through these keys.
func PathOf(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = key
	}
	return path
}

// AnnotationPath is the path of one annotation.
func AnnotationPath(key string) Path { return Path{"metadata", "annotations", key} }

// With returns a longer path.
func (p Path) With(steps ...any) Path { return slices.Concat(p, steps) }

// IsUnder reports whether p is parent or lies below it.
func (p Path) IsUnder(parent Path) bool {
	return len(p) >= len(parent) && slices.Equal(p[:len(parent)], parent)
}

// String writes a path as in spec.containers[0].image.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		if index, isIndex := step.(int); isIndex {
			fmt.Fprintf(&text, "[%d]", index)
		} else {
			fmt.Fprintf(&text, ".%s", step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// At returns the value at a path, or nil.
func (f Fields) At(path Path) any {
	var value any = map[string]any(f)
	for _, step := range path {
		switch step := step.(type) {
		case string:
			value = AsFields(value)[step]
		case int:
			items, _ := value.([]any)
			if step < 0 || step >= len(items) {
				return nil
			}
			value = items[step]
		}
	}
	return value
}
