package repair_test

import (
	"fmt"
	"strings"

	"github.com/syncmend/syncmend/internal/dev/worldtest"
)

const repoURL = worldtest.URL

// app is an automated Application for the folder of the same name. Each extra line goes under syncPolicy.
func app(name string, policy ...string) string {
	text := fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: %s
  namespace: argocd
spec:
  project: default
  source:
    repoURL: %s
    path: %s
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    automated: {}
`, name, repoURL, name)
	for _, line := range policy {
		text += "    " + line + "\n"
	}
	return text
}

// object takes "group/version Kind name", annotations as "key=value" with the Argo CD prefix left out, and a body.
func object(head, annotations, body string) string {
	parts := strings.Fields(head)
	text := fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", parts[0], parts[1], parts[2])
	if len(parts) > 3 {
		text += "  namespace: " + parts[3] + "\n"
	}
	if annotations != "" {
		text += "  annotations:\n"
	}
	for pair := range strings.FieldsSeq(annotations) {
		key, value, _ := strings.Cut(pair, "=")
		text += fmt.Sprintf("    argocd.argoproj.io/%s: %q\n", key, value)
	}
	return text + body + "\n"
}

// pods is a workload or Job. container and pod are more fields, in flow style.
func pods(kind, name, annotations, image, container, pod string) string {
	version := "apps/v1"
	if kind == "Job" {
		version = "batch/v1"
	}
	return object(version+" "+kind+" "+name, annotations, fmt.Sprintf(
		"spec:\n  template:\n    metadata: {labels: {app: %s}}\n    spec: {containers: [{name: main, image: %s, %s}], %s}", name, image, container, pod))
}

func reads(kind, name string) string {
	return fmt.Sprintf("envFrom: [{%sRef: {name: %s}}]", map[string]string{"Secret": "secret", "ConfigMap": "configMap"}[kind], name)
}

func mounts(claim string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + claim + "}}]"
}

func crd(group, kind string) string {
	plural := strings.ToLower(kind) + "s"
	return object("apiextensions.k8s.io/v1 CustomResourceDefinition "+plural+"."+group, "", fmt.Sprintf(
		"spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s}, versions: [{name: v1, served: true}]}", group, kind, plural))
}

// shop is a repo with one app that holds these objects.
func shop(objects ...string) map[string]string {
	return map[string]string{"apps/shop.yaml": app("shop"), "shop/all.yaml": strings.Join(objects, "")}
}

func with(files map[string]string, pathsAndTexts ...string) map[string]string {
	for i := 0; i < len(pathsAndTexts); i += 2 {
		files[pathsAndTexts[i]] = pathsAndTexts[i+1]
	}
	return files
}

func bareAlert(fields string) string { return `{"app": "shop", ` + fields + `}` }

func syncError(text string) string {
	return bareAlert(fmt.Sprintf(`"sync": "OutOfSync", "conditions": [{"type": "SyncError", "message": %q}]`, text))
}
