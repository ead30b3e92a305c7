package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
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
argocdCA: {pem: text}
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
		"argocdCA: {pem: a, secretName: b}": "takes only one of",
		"replicas: 2":                       "needs database.type=postgres",
		"database: {type: mysql}":           "must be sqlite or postgres",
		"ingress: {enabled: true}":          "ingress.host is needed",
	} {
		if out, err := helmTemplate(t, repoWith(t, values)); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %v %s", values, err, out)
		}
	}
}

func TestTheServerFindsArgoCDsCertificateWhereItIsTold(t *testing.T) {
	for values, want := range map[string]string{
		"argocdCA: {pem: my-certificate}":            "my-certificate",
		"argocdCA: {configMapName: trust}":           "configMap trust ca.crt",
		"argocdCA: {secretName: argo, key: tls.crt}": "secret argo tls.crt",
	} {
		rendered, err := helmTemplate(t, repoWith(t, values))
		testtool.Must(t, err)
		objects, err := manifest.Parse("rendered", rendered)
		testtool.Must(t, err)
		pod := objects[len(objects)-1].Body.Map("spec", "template", "spec")
		container := pod.List("containers")[0]
		folder, name := path.Split(entry(container.List("env"), "name", "SYNCMEND_ARGOCD_CA_FILE").String("value"))
		mount := entry(container.List("volumeMounts"), "mountPath", path.Clean(folder))
		volume := entry(pod.List("volumes"), "name", mount.String("name"))
		var got string
		if volume.String("configMap", "name") == objects[0].Name {
			got = objects[0].Body.String("data", name)
		}
		for kind, nameKey := range map[string]string{"configMap": "name", "secret": "secretName"} {
			if item := entry(volume.List(kind, "items"), "path", name); item != nil {
				got = kind + " " + volume.String(kind, nameKey) + " " + item.String("key")
			}
		}
		if got != want {
			t.Errorf("%s: the file is %q, want %q", values, got, want)
		}
	}
}

func entry(list []kube.Fields, key, value string) kube.Fields {
	for _, item := range list {
		if item.String(key) == value {
			return item
		}
	}
	return nil
}
