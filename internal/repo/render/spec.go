package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/directory"
	"github.com/syncmend/syncmend/internal/repo/render/kustomize"
)

// sourceSpec is one of an Application's sources, as far as it decides what is rendered.
type sourceSpec struct {
	Helm      *helmSpec          `json:"helm"`
	Kustomize *kustomizeSpec     `json:"kustomize"`
	Directory *directory.Options `json:"directory"`
	Plugin    *pluginSpec        `json:"plugin"`
}

type helmSpec struct {
	clusterSpec
	ReleaseName             string          `json:"releaseName"`
	Namespace               string          `json:"namespace"`
	ValueFiles              []string        `json:"valueFiles"`
	IgnoreMissingValueFiles bool            `json:"ignoreMissingValueFiles"`
	Values                  string          `json:"values"`
	ValuesObject            json.RawMessage `json:"valuesObject"`
	Parameters              []parameterSpec `json:"parameters"`
	FileParameters          []parameterSpec `json:"fileParameters"`
	SkipCRDs                bool            `json:"skipCrds"`
	SkipTests               bool            `json:"skipTests"`
	SkipSchemaValidation    bool            `json:"skipSchemaValidation"`
}

type parameterSpec struct {
	Name        string `json:"name"`
	Value       any    `json:"value"`
	Path        string `json:"path"`
	ForceString bool   `json:"forceString"`
}

type kustomizeSpec struct {
	kustomize.Overrides
	clusterSpec
	CommonAnnotationsEnvsubst bool `json:"commonAnnotationsEnvsubst"`
}

type clusterSpec struct {
	KubeVersion string   `json:"kubeVersion"`
	APIVersions []string `json:"apiVersions"`
}

type pluginSpec struct {
	Name string `json:"name"`
}

func decodeSpec(fields kube.Fields) (sourceSpec, error) {
	var spec sourceSpec
	encoded, err := json.Marshal(fields)
	if err == nil {
		err = json.Unmarshal(encoded, &spec)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.NewReplacer("clusterSpec.", "", "Overrides.", "").Replace(mismatch.Field)
		return spec, fmt.Errorf("the source's %s can't be of type %s", field, mismatch.Value)
	}
	return spec, err
}

// explicitType mirrors ApplicationSource.ExplicitType. Argo CD first clears each block that sets nothing.
func explicitType(fields kube.Fields) (model.SourceType, error) {
	var types []string
	for _, block := range []model.SourceType{model.Kustomize, model.Helm, model.Directory, model.Plugin} {
		settings := fields.Map(string(block))
		isSet := settings != nil && (block == model.Plugin || !isZero(map[string]any(settings)))
		if isSet {
			types = append(types, string(block))
		}
	}
	if len(types) > 1 {
		err := fmt.Errorf("a source may have only one type, and this one has %s", strings.Join(types, " and "))
		return model.SourceType(types[0]), err
	}
	return model.SourceType(strings.Join(types, "")), nil
}

func isZero(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, item := range v {
			if !isZero(item) {
				return false
			}
		}
		return true
	case []any:
		return len(v) == 0
	}
	return value == nil || value == "" || value == false
}

// scalarText reads a field that people leave unquoted, such as a version.
func scalarText(value any) string {
	if value == nil {
		return ""
	}
	if text, isText := value.(string); isText {
		return text
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// environment holds Argo CD's build variables.
type environment map[string]string

func newEnvironment(appName string, spec argo.Spec, source model.Source) environment {
	// Only Argo CD knows the commit. Any that is always the same keeps renders equal.
	const commit = "abcdef0123456789abcdef0123456789abcdef01"
	return environment{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   appName,
		"ARGOCD_APP_NAMESPACE":              spec.Destination.Namespace,
		"ARGOCD_APP_PROJECT_NAME":           spec.Project,
		"ARGOCD_APP_REVISION":               commit,
		"ARGOCD_APP_REVISION_SHORT":         commit[:7],
		"ARGOCD_APP_REVISION_SHORT_8":       commit[:8],
		"ARGOCD_APP_SOURCE_REPO_URL":        source.RepoURL,
		"ARGOCD_APP_SOURCE_PATH":            source.Path,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": source.Revision,
	}
}

func (e environment) expand(text string) string {
	return os.Expand(text, func(name string) string { return e[name] })
}
