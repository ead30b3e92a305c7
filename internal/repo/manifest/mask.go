package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v2"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const (
	mask        = "********"
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
)

// Masked returns an object as YAML. The values of a Secret are masked, also of one that is embedded in another object.
func Masked(object *model.Object) ([]byte, error) {
	var body any
	decoder := json.NewDecoder(bytes.NewReader(object.JSON))
	decoder.UseNumber()
	if err := decoder.Decode(&body); err != nil {
		return nil, fmt.Errorf("print %s: %w", object.Ref, err)
	}
	maskSecrets(body)
	text, err := yaml.Marshal(body)
	if err != nil {
		return nil, fmt.Errorf("print %s: %w", object.Ref, err)
	}
	return text, nil
}

func maskSecrets(value any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			maskSecrets(item)
		}
	case map[string]any:
		switch v["kind"] {
		case "Secret":
			maskValues(v)
		case "SopsSecret":
			for _, template := range kube.Fields(v).List("spec", "secretTemplates") {
				maskValues(template)
			}
		}
		for _, item := range v {
			maskSecrets(item)
		}
	}
}

func maskValues(secret kube.Fields) {
	for _, field := range []string{"data", "stringData"} {
		values := secret.Map(field)
		for key := range values {
			values[key] = mask
		}
		if values == nil && secret[field] != nil {
			secret[field] = mask
		}
	}
	if annotations := secret.Map("metadata", "annotations"); annotations[lastApplied] != nil {
		annotations[lastApplied] = mask
	}
}
