package redact

import (
	"encoding/json"
	"strings"
)

const (
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	// hiddenByArgoCD starts what Argo CD's API puts in place of a Secret's value.
	hiddenByArgoCD = "++++++++"
)

// Object returns a copy of a decoded Kubernetes object in which Mask stands for each credential, as in an
// environment variable, a ConfigMap or a Helm parameter. A Secret keeps the names of its keys, and loses its
// last-applied copy. Masking twice changes nothing, so two objects can be compared once both are masked.
func Object(object map[string]any) map[string]any {
	if object["kind"] == "CustomResourceDefinition" {
		// A schema describes credentials and holds none.
		return object
	}
	masked, _ := maskValue(object, false).(map[string]any)
	return masked
}

func maskValue(value any, isCredential bool) any {
	switch v := value.(type) {
	case map[string]any:
		return maskMap(v)
	case []any:
		return maskList(v, isCredential)
	case string:
		return maskString(v, isCredential)
	}
	return value
}

func maskMap(fields map[string]any) map[string]any {
	if fields == nil {
		return nil
	}
	masked := make(map[string]any, len(fields))
	for key, value := range fields {
		switch {
		case key == "fieldsV1":
			masked[key] = value // it holds only names
		case key == lastApplied:
			masked[key] = maskEncodedObject(value)
		case isDataKey(key):
			masked[key] = maskEachValue(value)
		case key == "value":
			masked[key] = maskValue(value, namesCredential(fields))
		default:
			masked[key] = maskValue(value, isCredentialKey(key))
		}
	}
	if fields["kind"] == "Secret" {
		maskSecret(masked, fields)
	}
	return masked
}

// namesCredential reports whether a name and value pair, such as an environment variable, holds a credential.
func namesCredential(pair map[string]any) bool {
	for _, key := range []string{"name", "key", "path"} {
		name, _ := pair[key].(string)
		writesData := key == "path" && dataPointer.MatchString(name)
		if writesData || isCredentialKey(name) {
			return true
		}
	}
	return false
}

func maskSecret(masked, secret map[string]any) {
	if data, hasData := secret["data"]; hasData {
		masked["data"] = maskEachValue(data)
	}
	metadata, _ := masked["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	delete(annotations, lastApplied)
	// Other tools keep their own copy of a Secret in an annotation.
	for key := range annotations {
		if !isSyncAnnotation(key) {
			annotations[key] = Mask
		}
	}
}

// maskEachValue keeps the plus signs that Argo CD's API puts in place of a value: their number shows what differs.
func maskEachValue(data any) any {
	entries, isMap := data.(map[string]any)
	if !isMap {
		return maskValue(data, true)
	}
	masked := make(map[string]any, len(entries))
	for key, value := range entries {
		masked[key] = Mask
		if text, _ := value.(string); strings.HasPrefix(text, hiddenByArgoCD) && strings.Trim(text, "+") == "" {
			masked[key] = text
		}
	}
	return masked
}

func maskEncodedObject(value any) any {
	text, _ := value.(string)
	var object map[string]any
	if json.Unmarshal([]byte(text), &object) != nil {
		return Mask
	}
	encoded, _ := json.Marshal(Object(object)) // it came from JSON
	return string(encoded)
}

func maskList(items []any, isCredential bool) []any {
	masked := make([]any, len(items))
	followsCredentialFlag := false
	for i, item := range items {
		text, _ := item.(string)
		isFlag := strings.HasPrefix(text, "-")
		isFlagValue := followsCredentialFlag && !isFlag
		masked[i] = maskValue(item, isCredential || isFlagValue)
		followsCredentialFlag = isFlag && !strings.Contains(text, "=") && isCredentialKey(text)
	}
	return masked
}

func maskString(text string, isCredential bool) string {
	if isCredential && !placeholder.MatchString(text) {
		return Mask
	}
	// A string with no credential stays byte for byte, so that it still equals the one in Git.
	if masked := Text(text); strings.Count(masked, Mask) > strings.Count(text, Mask) {
		return masked
	}
	return text
}
