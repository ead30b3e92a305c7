package cluster

import "maps"

// PersistHealth is the key of argocd-cmd-params-cm that puts each object's health into the Application's status.
const PersistHealth = "controller.resource.health.persist"

// WithStockSettings adds those defaults of Argo CD 3's own argocd-cm that bear on a sync or save it work.
func WithStockSettings(settings map[string]string) map[string]string {
	all := map[string]string{
		"resource.customizations.ignoreResourceUpdates.all": "jsonPointers: [/status]",
		"resource.customizations.ignoreResourceUpdates.argoproj.io_Application": "jsonPointers: " +
			"[/operation, /metadata/annotations/argocd.argoproj.io~1refresh]",
		"resource.exclusions": `[{apiGroups: ["", discovery.k8s.io], kinds: [Endpoints, EndpointSlice]},` +
			` {apiGroups: [coordination.k8s.io], kinds: [Lease]}]`,
	}
	maps.Copy(all, settings)
	return all
}

// paramVariables does what Argo CD's manifests do with argocd-cmd-params-cm, for the keys that bear on a sync.
// The other keys name hosts, ports and files of the real installation.
func paramVariables(params map[string]string) []string {
	const (
		apps = "ARGOCD_APPLICATION_CONTROLLER_"
		sets = "ARGOCD_APPLICATIONSET_CONTROLLER_"
	)
	names := map[string]string{
		PersistHealth:                        apps + "PERSIST_RESOURCE_HEALTH",
		"controller.diff.server.side":        apps + "SERVER_SIDE_DIFF",
		"controller.sync.timeout.seconds":    apps + "SYNC_TIMEOUT",
		"controller.sync.wave.delay.seconds": "ARGOCD_SYNC_WAVE_DELAY",
		"application.namespaces":             "ARGOCD_APPLICATION_NAMESPACES",

		"applicationsetcontroller.enable.progressive.syncs":     sets + "ENABLE_PROGRESSIVE_SYNCS",
		"applicationsetcontroller.enable.new.git.file.globbing": sets + "ENABLE_NEW_GIT_FILE_GLOBBING",
		"applicationsetcontroller.policy":                       sets + "POLICY",
		"applicationsetcontroller.namespaces":                   sets + "NAMESPACES",
		"reposerver.include.hidden.directories":                 "ARGOCD_REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES",
	}
	var variables []string
	for key, value := range params {
		if name, known := names[key]; known {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}
