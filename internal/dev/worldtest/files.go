package worldtest

import (
	"fmt"
	"strings"
)

// URL is the repo that generated Applications name.
const URL = "https://example.com/gitops.git"

const (
	healthCheck = `
  resource.customizations.health.argoproj.io_Application: |
    if obj.status and obj.status.health then return {status = obj.status.health.status} end
    return {status = "Progressing"}`
	syncedCheck = `
  resource.customizations.health.argoproj.io_Application: |
    local s = obj.status
    if s and s.health and s.sync and s.health.status == "Healthy" and s.sync.status == "Synced" then
      return {status = "Healthy"}
    end
    return {status = "Progressing"}`
)

// Files writes the repo out, by path.
func (r Repo) Files() map[string]string {
	files := map[string]string{
		"bootstrap/argocd.yaml": application("argocd", "argocd", "", nil),
		"argocd/settings.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cmd-params-cm, namespace: argocd}
data:
  applicationsetcontroller.enable.progressive.syncs: "true"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  url: https://argocd.example.com` + []string{"", healthCheck, syncedCheck}[r.Gate] + "\n",
	}
	for _, app := range r.Apps {
		for _, object := range app.Objects {
			files["manifests/"+app.Name+"/"+object.Name+".yaml"] = object.manifest()
		}
		switch r.Layout {
		case Loose:
			files["bootstrap/"+app.Name+".yaml"] = application(app.Name, "manifests/"+app.Name, "", app.Retries)
		case AppOfApps:
			files["bootstrap/root.yaml"] = application("root", "apps", "", nil)
			wave := annotations(app.Order, "", false)
			files["apps/"+app.Name+".yaml"] = application(app.Name, "manifests/"+app.Name, wave, app.Retries)
		case Rolling:
			files["bootstrap/set.yaml"] = r.applicationSet()
		}
	}
	return files
}

func application(name, path, annotations string, retries *int) string {
	metadata := "metadata:\n  name: " + name + "\n  namespace: argocd\n" + annotations
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\n" + metadata + appSpec(path, retries)
}

func appSpec(path string, retries *int) string {
	text := fmt.Sprintf(`spec:
  project: default
  source: {repoURL: %q, path: %q}
  destination: {server: "https://kubernetes.default.svc", namespace: default}
  syncPolicy:
    automated: {}
`, URL, path)
	if retries != nil {
		text += fmt.Sprintf("    retry:\n      limit: %d\n", *retries)
	}
	return text
}

func (r Repo) applicationSet() string {
	var text strings.Builder
	text.WriteString("apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\n")
	text.WriteString("metadata: {name: set, namespace: argocd}\nspec:\n")
	text.WriteString("  generators:\n    - list:\n        elements:\n")
	for _, app := range r.Apps {
		fmt.Fprintf(&text, "          - name: %s\n            stage: s%d\n", app.Name, app.Order)
	}
	text.WriteString("  strategy:\n    type: RollingSync\n    rollingSync:\n      steps:\n")
	for stage := range Stages {
		fmt.Fprintf(&text, "        - matchExpressions:\n            - {key: stage, operator: In, values: [s%d]}\n", stage)
	}
	text.WriteString("  template:\n    metadata:\n      name: '{{name}}'\n      labels:\n        stage: '{{stage}}'\n")
	for line := range strings.Lines(appSpec("manifests/{{name}}", nil)) {
		text.WriteString("    " + line)
	}
	return text.String()
}

func annotations(wave int, hook string, skipDryRun bool) string {
	text := ""
	if wave != 0 {
		text += fmt.Sprintf("    argocd.argoproj.io/sync-wave: \"%d\"\n", wave)
	}
	if hook != "" {
		text += "    argocd.argoproj.io/hook: " + hook + "\n"
	}
	if skipDryRun {
		text += "    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true\n"
	}
	if text == "" {
		return ""
	}
	return "  annotations:\n" + text
}

func (o Object) manifest() string {
	apiVersion, body := "apps/v1", ""
	switch o.Kind {
	case "Secret":
		apiVersion = "v1"
	case "Widget":
		apiVersion = o.Defines + "/v1"
	case "CustomResourceDefinition":
		apiVersion = "apiextensions.k8s.io/v1"
		body = "spec: {group: " + o.Defines + ", scope: Namespaced, names: {kind: Widget, plural: widgets}, " +
			"versions: [{name: v1, served: true}]}\n"
	case "Job":
		apiVersion = "batch/v1"
	}
	if len(o.Secrets) > 0 {
		body = "spec:\n  template:\n    spec:\n      containers:\n" +
			"        - name: main\n          image: example.com/main\n          envFrom:\n"
		for _, secret := range o.Secrets {
			body += "            - secretRef: {name: " + secret + "}\n"
		}
	}
	metadata := "metadata:\n  name: " + o.Name + "\n" + annotations(o.Wave, o.Hook, o.SkipDryRun)
	return "apiVersion: " + apiVersion + "\nkind: " + o.Kind + "\n" + metadata + body
}
