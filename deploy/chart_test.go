package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: syncmend, namespace: argocd}
spec:
  project: default
  source:
    repoURL: https://github.com/example/gitops.git
    path: chart
    helm: {valueFiles: [../values.yaml]}
  destination: {server: https://kubernetes.default.svc, namespace: syncmend}
  syncPolicy:
    automated: {}
    syncOptions: [CreateNamespace=true]
`

const replicated = `database: {type: postgres}
replicas: 2
image: {tag: 1.2}
githubApiUrl: https://github.example/api/v3
settings: {grace: 10m, app-repo: ["shop-*=acme/gitops"]}
ingress: {enabled: true, host: bot.example, tlsSecretName: bot-tls, alerts: true}
nodeSelector: {pool: tools}
extraEnv: [{name: SYNCMEND_DEBUG, value: "true"}]
`

// repoWith is a GitOps repo that installs the chart with these values.
func repoWith(t *testing.T, values string) string {
	dir := testtool.WriteTree(t, map[string]string{"app.yaml": application, "values.yaml": values})
	if err := os.CopyFS(filepath.Join(dir, "chart"), os.DirFS("syncmend")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func helmTemplate(t *testing.T, dir string) ([]byte, error) {
	helm := exec.Command(testtool.Path(t, "helm"), "template", "syncmend", "chart", "--namespace=syncmend", "--values=values.yaml")
	helm.Dir = dir
	return helm.CombinedOutput()
}

func TestHelmRendersItAndOurScanIsClean(t *testing.T) {
	help, err := exec.Command(testtool.Binary(t), "serve", "--help").Output()
	if err != nil {
		t.Fatal(err)
	}
	for values, want := range map[string][]string{
		"{}":       {"ConfigMap", "PersistentVolumeClaim", "Service", "Deployment"},
		replicated: {"ConfigMap", "Service", "Deployment", "Ingress"},
	} {
		dir := repoWith(t, values)
		rendered, err := helmTemplate(t, dir)
		if err != nil {
			t.Fatalf("%v\n%s", err, rendered)
		}
		objects, err := manifest.Parse("rendered", rendered)
		var kinds []string
		for _, object := range objects {
			kinds = append(kinds, object.Kind)
		}
		if diff := cmp.Diff(want, kinds); diff != "" || err != nil {
			t.Errorf("%v\n%s", err, diff)
		}
		for _, match := range regexp.MustCompile(`name: (SYNCMEND_(\w+))`).FindAllStringSubmatch(string(rendered), -1) {
			flag := "--" + strings.ReplaceAll(strings.ToLower(match[2]), "_", "-") + " "
			if !strings.Contains(string(help), flag) && !strings.Contains(string(help), match[1]) {
				t.Errorf("the chart sets %s, which the server doesn't read", match[1])
			}
		}

		out, err := exec.Command(testtool.Binary(t), "scan", dir, "--offline", "--strict", "--level=heals", "--format=json").Output()
		var report model.Report
		if err != nil || json.Unmarshal(out, &report) != nil || len(report.Findings) > 0 || len(report.Apps) != 1 || report.Apps[0].Objects != len(want) {
			t.Errorf("the scan is not clean: %v\n%s", err, out)
		}
	}
}

func TestWrongValuesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"replicas: 2":              "needs database.type=postgres",
		"database: {type: mysql}":  "must be sqlite or postgres",
		"ingress: {enabled: true}": "ingress.host is needed",
	} {
		if out, err := helmTemplate(t, repoWith(t, values)); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %v %s", values, err, out)
		}
	}
}
