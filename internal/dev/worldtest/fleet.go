package worldtest

import (
	"fmt"
	"strings"
)

// FleetApp names the app of this number in a Fleet.
func FleetApp(number int) string { return fmt.Sprintf("service-%04d", number) }

// Fleet returns the files of an app of apps, half Helm and half Kustomize, with five objects in each app. The apps
// whose number is a multiple of faultEvery deadlock: a PreSync hook needs a ConfigMap of the sync itself.
func Fleet(apps, faultEvery int) map[string]string {
	files := map[string]string{"root.yaml": fleetApplication("root", "apps", "argocd")}
	for number := range apps {
		name, phase := FleetApp(number), "PostSync"
		if number%faultEvery == 0 {
			phase = "PreSync"
		}
		write := writeOverlay
		if number%2 == 1 {
			write = writeChart
		}
		files["apps/"+name+".yaml"] = fleetApplication(name, write(files, name, phase), name)
	}
	return files
}

func fleetApplication(name, path, namespace string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: %s
  namespace: argocd
spec:
  project: default
  source: {repoURL: %q, targetRevision: HEAD, path: %s}
  destination: {server: "https://kubernetes.default.svc", namespace: %s}
  syncPolicy:
    automated: {}
    syncOptions: [CreateNamespace=true]
`, name, URL, path, namespace)
}

func writeChart(files map[string]string, name, phase string) (path string) {
	path = "charts/" + name
	files[path+"/Chart.yaml"] = "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n"
	files[path+"/values.yaml"] = "replicas: 2\n"
	files[path+"/templates/_helpers.tpl"] = `{{- define "name" -}}{{ .Release.Name | trunc 63 }}{{- end }}`
	for file, text := range fleetObjects(`{{ include "name" . }}`, "{{ .Values.replicas }}", phase) {
		files[path+"/templates/"+file] = text
	}
	return path
}

func writeOverlay(files map[string]string, name, phase string) (path string) {
	base := "kustomize/" + name + "/base/"
	for file, text := range fleetObjects(name, "1", phase) {
		files[base+file] = text
	}
	files[base+"kustomization.yaml"] = "resources: [account.yaml, config.yaml, service.yaml, web.yaml, migrate.yaml]\n"
	path = "kustomize/" + name + "/prod"
	files[path+"/kustomization.yaml"] = fmt.Sprintf(`resources: [../base]
namespace: %s
labels:
  - pairs: {env: prod}
patches:
  - patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {replicas: 3}}"
`, name)
	return path
}

func fleetObjects(name, replicas, phase string) map[string]string {
	head := func(apiVersion, kind string) string {
		return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n"
	}
	var settings strings.Builder
	for i := range 30 {
		fmt.Fprintf(&settings, "  SETTING_%d: value-%[1]d\n", i)
	}
	containers := `      containers:
        - name: main
          image: registry.example.com/main:1.4.2
          envFrom:
            - configMapRef:
                name: ` + name + "\n"
	return map[string]string{
		"account.yaml": head("v1", "ServiceAccount"),
		"config.yaml":  head("v1", "ConfigMap") + "data:\n" + settings.String(),
		"service.yaml": head("v1", "Service") + "spec:\n  selector: {app: web}\n  ports:\n    - port: 80\n",
		"web.yaml": head("apps/v1", "Deployment") + "spec:\n  replicas: " + replicas + `
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: ` + name + "\n" + containers,
		"migrate.yaml": head("batch/v1", "Job") + "  annotations:\n    argocd.argoproj.io/hook: " + phase +
			"\nspec:\n  template:\n    spec:\n      restartPolicy: Never\n" + containers,
	}
}
