package redact

import (
	"encoding/json"
	"slices"
	"strings"
)

// freeFormKeys hold whatever a team puts there: variables, arguments, files and chart values.
var freeFormKeys = []string{
	"args", "binaryData", "command", "data", "jsonnet", "patches", "plugin", "stringData", "values", "valuesObject",
}

// WithoutFreeForm is for a live object that is to be stored where others can read it. Beyond what [Object] masks, it
// masks each string that could be anything: the value of a variable or a parameter, a ConfigMap's data, a command, an
// annotation. masked names what those strings stood under.
func WithoutFreeForm(object map[string]any) (safe map[string]any, masked []string) {
	var m freeFormMasker
	safe = m.maskMap(Object(object))
	return safe, m.names
}

type freeFormMasker struct{ names []string }

func (m *freeFormMasker) mask(value any) any {
	switch v := value.(type) {
	case map[string]any:
		return m.maskMap(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = m.mask(item)
		}
		return items
	}
	return value
}

func (m *freeFormMasker) maskMap(fields map[string]any) map[string]any {
	if fields == nil {
		return nil
	}
	safe := make(map[string]any, len(fields))
	name, _ := fields["name"].(string)
	for key, value := range fields {
		annotations, isMap := value.(map[string]any)
		switch {
		case key == "annotations" && isMap:
			safe[key] = m.maskAnnotations(annotations)
		case key == "value" && name != "":
			safe[key] = m.maskStrings(value, name)
		case slices.Contains(freeFormKeys, key):
			safe[key] = m.maskStrings(value, key)
		default:
			safe[key] = m.mask(value)
		}
	}
	return safe
}

func (m *freeFormMasker) maskAnnotations(annotations map[string]any) map[string]any {
	safe := make(map[string]any, len(annotations))
	for key, value := range annotations {
		var applied map[string]any
		text, _ := value.(string)
		switch {
		case isSyncAnnotation(key):
			safe[key] = value
		case key == lastApplied && json.Unmarshal([]byte(text), &applied) == nil:
			encoded, _ := json.Marshal(m.maskMap(applied)) // it came from JSON
			safe[key] = string(encoded)
		default:
			safe[key] = m.maskStrings(value, key)
		}
	}
	return safe
}

// isSyncAnnotation is true of the annotations by which Argo CD and Helm track and order objects.
func isSyncAnnotation(key string) bool {
	return strings.HasPrefix(key, "argocd.argoproj.io/") || strings.Contains(key, "helm.sh/")
}

func (m *freeFormMasker) maskStrings(value any, name string) any {
	switch v := value.(type) {
	case map[string]any:
		safe := make(map[string]any, len(v))
		for key, field := range v {
			safe[key] = m.maskStrings(field, key)
		}
		return safe
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = m.maskStrings(item, name)
		}
		return items
	case string:
		if strings.HasPrefix(v, hiddenByArgoCD) && strings.Trim(v, "+") == "" {
			return v
		}
		if v != Mask {
			m.names = append(m.names, name)
		}
		return Mask
	}
	return value
}
