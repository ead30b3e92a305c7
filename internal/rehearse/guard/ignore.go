package guard

import (
	"sigs.k8s.io/yaml"
)

func applicationFields() []string {
	return []string{
		"/spec/source", "/spec/sources", "/spec/sourceHydrator", "/spec/destination/server", "/spec/destination/name",
	}
}

// ignoreRule is one value of resource.customizations.ignoreDifferences.
type ignoreRule struct {
	Pointers    []string `json:"jsonPointers,omitempty"`
	Expressions []string `json:"jqPathExpressions,omitempty"`
	Managers    []string `json:"managedFieldsManagers,omitempty"`
}

// IgnoreRewrites adds to the data of argocd-cm the rules that hide the guard's rewrites, and the fakes' cleared CA
// bundles, from Argo CD's comparison.
func IgnoreRewrites(settings map[string]string) {
	caBundles := ignoreRule{Expressions: []string{".webhooks[]?.clientConfig.caBundle"}}
	rules := map[string]ignoreRule{
		"argoproj.io_Application": {Pointers: applicationFields()},
		"argoproj.io_ApplicationSet": {Pointers: []string{
			"/spec/generators", "/spec/ignoreApplicationDifferences", "/spec/template/spec/source",
			"/spec/template/spec/sources", "/spec/template/spec/destination",
		}},
		"argoproj.io_AppProject": {Pointers: []string{
			"/spec/sourceRepos", "/spec/destinations", "/spec/signatureKeys", "/spec/syncWindows",
			"/spec/permitOnlyProjectScopedClusters",
		}},
		"Secret":    {Pointers: []string{"/metadata/labels/argocd.argoproj.io~1secret-type"}},
		"ConfigMap": {Expressions: []string{`select(.metadata.name == "argocd-cm") | .data`}},
		"apiregistration.k8s.io_APIService": {
			Pointers: []string{"/spec/service", "/spec/caBundle", "/spec/insecureSkipTLSVerify"},
		},
		"apiextensions.k8s.io_CustomResourceDefinition":               {Pointers: []string{"/spec/conversion"}},
		"admissionregistration.k8s.io_ValidatingWebhookConfiguration": caBundles,
		"admissionregistration.k8s.io_MutatingWebhookConfiguration":   caBundles,
	}
	for kind, ours := range rules {
		key := "resource.customizations.ignoreDifferences." + kind
		var rule ignoreRule
		_ = yaml.Unmarshal([]byte(settings[key]), &rule) // Argo CD couldn't read it either.
		rule.Pointers = append(rule.Pointers, ours.Pointers...)
		rule.Expressions = append(rule.Expressions, ours.Expressions...)
		text, _ := yaml.Marshal(rule) // lists of strings always encode
		settings[key] = string(text)
	}
}
