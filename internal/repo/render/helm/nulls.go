package helm

import (
	chart3 "helm.sh/helm/v3/pkg/chart"

	"github.com/syncmend/syncmend/internal/kube"
)

// Argo CD's last Helm 3 is 3.19, in which a null removes a default that is null too. The library, which is newer, keeps
// it. These functions restore the older result.

// dropSharedNulls removes each key that is null both in the values and in the defaults, from both.
func dropSharedNulls(values, defaults map[string]any) {
	for key, value := range values {
		fallback, hasDefault := defaults[key]
		if value == nil && hasDefault && fallback == nil {
			delete(values, key)
			delete(defaults, key)
		} else {
			dropSharedNulls(kube.AsFields(value), kube.AsFields(fallback))
		}
	}
}

// dropSubchartNulls takes the final values. Helm copies each dependency's defaults into its parent's, so there every
// null meets itself.
func dropSubchartNulls(values map[string]any, parent *chart3.Chart) {
	if parent.Metadata.Dependencies == nil {
		return
	}
	for _, subchart := range parent.Dependencies() {
		own := kube.AsFields(values[subchart.Name()])
		dropNullDefaults(own, subchart.Values)
		dropSubchartNulls(own, subchart)
	}
}

// dropNullDefaults leaves the defaults alone, because the aliases of one chart share them.
func dropNullDefaults(values, defaults map[string]any) {
	for key, value := range values {
		if fallback, hasDefault := defaults[key]; value == nil && hasDefault {
			delete(values, key)
		} else {
			dropNullDefaults(kube.AsFields(value), kube.AsFields(fallback))
		}
	}
}
