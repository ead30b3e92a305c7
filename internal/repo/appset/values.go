package appset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/kube"
)

// merged lays over on base without changing either: maps merge, and all else replaces.
func merged(base, over kube.Fields) map[string]any {
	out := make(map[string]any, len(base)+len(over))
	maps.Copy(out, base)
	for key, value := range over {
		if out[key] = value; kube.AsFields(value) != nil {
			out[key] = merged(base.Map(key), kube.AsFields(value))
		}
	}
	return out
}

// removeNulled removes from the result of a merge each key that the patch sets to null.
func removeNulled(result, patch kube.Fields) {
	for key, value := range patch {
		if value == nil {
			delete(result, key)
		}
		removeNulled(result.Map(key), kube.AsFields(value))
	}
}

// withoutEmpty drops what a generator's template must spell out to pass validation, and doesn't mean to override.
func withoutEmpty(fields kube.Fields) map[string]any {
	out := map[string]any{}
	for key, value := range fields {
		list, isList := value.([]any)
		switch nested := kube.AsFields(value); {
		case nested != nil:
			out[key] = withoutEmpty(nested)
		case value != nil && value != "" && (!isList || len(list) > 0):
			out[key] = value
		}
	}
	return out
}

// mapStrings copies value with every string and key changed.
func mapStrings(value any, change func(string) (string, error)) (any, error) {
	switch v := value.(type) {
	case string:
		return change(v)
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			var err error
			if out[i], err = mapStrings(item, change); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
	fields := kube.AsFields(value)
	if fields == nil {
		return value, nil
	}
	out := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		changed, err := change(key)
		if err != nil {
			return nil, err
		}
		if out[changed], err = mapStrings(fields[key], change); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// flattened spells nested values as dotted keys and strings, as selectors and the older dialect read them.
func flattened(fields kube.Fields) kube.Fields {
	flat := kube.Fields{}
	var add func(key string, value any)
	add = func(key string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for name, item := range v {
				add(key+"."+name, item)
			}
		case map[string]string:
			add(key, anyMap(v))
		case []string:
			for i, item := range v {
				add(key+"."+strconv.Itoa(i), item)
			}
		case []any:
			for i, item := range v {
				add(key+"."+strconv.Itoa(i), item)
			}
		default:
			flat[key] = fmt.Sprint(v)
		}
	}
	for key, value := range fields {
		add(key, value)
	}
	return flat
}

func anyMap(texts map[string]string) map[string]any {
	out := make(map[string]any, len(texts))
	for key, text := range texts {
		out[key] = text
	}
	return out
}
