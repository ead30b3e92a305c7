package argo

import (
	"slices"
	"strings"
)

// The annotations that order a sync.
const (
	WaveAnnotation         = "argocd.argoproj.io/sync-wave"
	HookAnnotation         = "argocd.argoproj.io/hook"
	DeletePolicyAnnotation = "argocd.argoproj.io/hook-delete-policy"
	OptionsAnnotation      = "argocd.argoproj.io/sync-options"
	IgnoreHealthAnnotation = "argocd.argoproj.io/ignore-healthcheck"
	HelmHookAnnotation     = "helm.sh/hook"
	HelmWeightAnnotation   = "helm.sh/hook-weight"
	HelmDeleteAnnotation   = "helm.sh/hook-delete-policy"
)

// Group is the API group of Applications, ApplicationSets and AppProjects.
const Group = "argoproj.io"

// LooksLikeWaveKey reports whether a key is the sync-wave annotation, or a slip for it such as argoproj.io/syncWave.
func LooksLikeWaveKey(key string) bool {
	prefix, name, _ := strings.Cut(strings.ToLower(key), "/")
	name = strings.NewReplacer("-", "", "_", "", ".", "").Replace(name)
	return strings.Contains(prefix, "argo") && slices.Contains([]string{"syncwave", "syncwaves", "wave"}, name)
}

// Annotations are an object's metadata.annotations, read as Argo CD reads them.
type Annotations map[string]any

// Has reports whether a key has a value of any type.
func (a Annotations) Has(key string) bool { return a[key] != nil }

// Text returns a key's value, or "" if that is absent or no string.
func (a Annotations) Text(key string) string {
	text, _ := a[key].(string)
	return text
}

// List splits a comma-separated value.
func (a Annotations) List(key string) []string {
	var items []string
	for item := range strings.SplitSeq(a.Text(key), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// HasOption reports whether the object's own sync options hold an option.
func (a Annotations) HasOption(option string) bool {
	return slices.Contains(a.List(OptionsAnnotation), option)
}
