package kube

import (
	"maps"
	"strconv"
)

// Fields is a decoded JSON object. Its getters return the zero value for a path that is absent or of another type.
type Fields map[string]any

// Get returns the value at a path of keys.
func (f Fields) Get(path ...string) any {
	var value any = map[string]any(f)
	for _, key := range path {
		value = AsFields(value)[key]
	}
	return value
}

// AsFields returns value as an object, or nil if it is something else.
func AsFields(value any) Fields {
	switch v := value.(type) {
	case map[string]any:
		return v
	case Fields:
		return v
	}
	return nil
}

// Map returns the object at a path.
func (f Fields) Map(path ...string) Fields { return AsFields(f.Get(path...)) }

// String returns the string at a path.
func (f Fields) String(path ...string) string {
	text, _ := f.Get(path...).(string)
	return text
}

// Bool reports whether the value at a path is true.
func (f Fields) Bool(path ...string) bool {
	value, _ := f.Get(path...).(bool)
	return value
}

// Int returns the number at a path, quoted or not, and whether there is one.
func (f Fields) Int(path ...string) (int, bool) {
	switch v := f.Get(path...).(type) {
	case float64:
		return int(v), true
	case int64:
		return int(v), true
	case int:
		return v, true
	case string:
		n, err := strconv.Atoi(v)
		return n, err == nil
	}
	return 0, false
}

// List returns the objects in the list at a path.
func (f Fields) List(path ...string) []Fields { return itemsOf(f.Get(path...), asObject) }

// Strings returns the strings in the list at a path.
func (f Fields) Strings(path ...string) []string { return itemsOf(f.Get(path...), asString) }

func asObject(value any) (Fields, bool) {
	fields := AsFields(value)
	return fields, fields != nil
}

func asString(value any) (string, bool) {
	text, ok := value.(string)
	return text, ok
}

func itemsOf[T any](list any, convert func(any) (T, bool)) []T {
	items, _ := list.([]any)
	var out []T
	for _, item := range items {
		if converted, ok := convert(item); ok {
			out = append(out, converted)
		}
	}
	return out
}

// MergePatch applies a JSON merge patch (RFC 7386), in which lists replace and null removes.
// It changes neither argument.
func MergePatch(base, patch Fields) map[string]any {
	merged := make(map[string]any, len(base)+len(patch))
	maps.Copy(merged, base)
	for key, value := range patch {
		switch inner := AsFields(value); {
		case value == nil:
			delete(merged, key)
		case inner != nil:
			merged[key] = MergePatch(base.Map(key), inner)
		default:
			merged[key] = value
		}
	}
	return merged
}
