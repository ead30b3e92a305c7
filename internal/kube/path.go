package kube

import (
	"encoding/json"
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

// IsLabelOrAnnotation reports whether the path leads to one, of an object or of a template in it.
func (p Path) IsLabelOrAnnotation() bool {
	return len(p) > 2 && (p[len(p)-2] == "labels" || p[len(p)-2] == "annotations")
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

// Pointer writes a path as a JSON pointer.
func (p Path) Pointer() string {
	var text strings.Builder
	for _, step := range p {
		text.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(fmt.Sprint(step)))
	}
	return text.String()
}

// UnmarshalJSON keeps an index an int.
func (p *Path) UnmarshalJSON(data []byte) error {
	var steps []any
	if err := json.Unmarshal(data, &steps); err != nil {
		return err
	}
	for i, step := range steps {
		if index, isIndex := step.(float64); isIndex {
			steps[i] = int(index)
		}
	}
	*p = steps
	return nil
}

// InList reports whether the path leads through an item of a list.
func (p Path) InList() bool {
	return slices.ContainsFunc(p, func(step any) bool {
		_, isIndex := step.(int)
		return isIndex
	})
}

// LastKey is the key nearest to the value, or "".
func (p Path) LastKey() string {
	for _, step := range slices.Backward(p) {
		if key, isKey := step.(string); isKey {
			return key
		}
	}
	return ""
}
