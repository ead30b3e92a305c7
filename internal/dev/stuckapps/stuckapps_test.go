package stuckapps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/syncmend/syncmend/internal/cli"
	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func TestMain(m *testing.M) {
	engine.ServeWorker()
	os.Exit(m.Run())
}

func TestArgoCDAppsThatBreakWhileTheyRun(t *testing.T) {
	c := argotest.Start(t, argotest.Options{Controllers: []string{"resourcequota", "persistentvolume-binder"}})
	breakages := slices.Concat(failingPods(), heldSyncs())
	kubeconfig := readerKubeconfig(t, c)
	server, token := c.StartServer(t, shipped(t, "argocd-policy.csv"))
	t.Setenv("ARGOCD_AUTH_TOKEN", token)
	checkout := testtool.WriteTree(t, breakAll(t, c, breakages))

	for way, flag := range map[string]string{"kubeconfig": kubeconfig, "argocd-server": server} {
		t.Run(way, func(t *testing.T) {
			source := []string{"--" + way, flag, "--stuck-after=1ms"}
			live := findings(t, checkout, append(source, "--live")...)
			for _, b := range breakages {
				b.check(t, live)
			}
			snapshot := syncmend(t, 0, append([]string{"snapshot", checkout}, source...)...)
			if strings.Contains(snapshot, secretValue) {
				t.Error("the snapshot holds a Secret's value")
			}
			saved := filepath.Join(testtool.WriteTree(t, map[string]string{"saved.json": snapshot}), "saved.json")
			// The cluster is read twice, and in between a controller may repeat an event with another pod's name.
			withoutQuotes := cmpopts.IgnoreFields(model.Finding{}, "Evidence")
			if diff := gocmp.Diff(live, findings(t, checkout, "--evidence", saved), withoutQuotes); diff != "" {
				t.Errorf("-live +replayed:\n%s", diff)
			}
		})
	}
}

func (b breakage) check(t *testing.T, all []model.Finding) {
	causes := slices.DeleteFunc(slices.Clone(all), func(f model.Finding) bool { return f.App != b.app || !f.Cause })
	if len(causes) != 1 {
		t.Errorf("%s has %d causes: %+v", b.app, len(causes), causes)
		return
	}
	cause := causes[0]
	isLeftOut := func(name string) bool { return !strings.Contains(cause.Message, name) }
	if cause.Rule != b.rule || slices.ContainsFunc(b.names, isLeftOut) {
		t.Errorf("%s: got %s [%s]; want %q [%s]", b.app, cause.Message, cause.Rule, b.names, b.rule)
	}
	isPatched := func(f model.Finding) bool { return f.App == b.app && f.Fix != nil && f.Fix.State == model.Patch }
	if slices.ContainsFunc(all, isPatched) {
		t.Errorf("%s is to be patched, and no edit cures it", b.app)
	}
}

// breakAll returns the repo's files once every app has been healthy, and is stuck.
func breakAll(t *testing.T, c *argotest.Cluster, breakages []breakage) map[string]string {
	var apps []string
	for _, b := range breakages {
		apps = append(apps, b.app)
		b.pods.Prefix = b.app + "/"
		b.pods.Image = ":2"
		c.Fakes.AddFault(b.pods)
		c.Apply(t, b.given)
	}
	repo := c.Serve(t, argotest.URL, filesAt(0, breakages))
	c.ApplyRoots(t, filesAt(0, breakages))
	for _, b := range breakages {
		c.WaitFor(t, b.app, argotest.Settled)
		c.Apply(t, b.then)
	}
	var commit string
	for _, step := range []int{1, 2} {
		commit = repo.Commit(t, filesAt(step, breakages))
		c.Refresh(t, apps...)
		for _, b := range breakages {
			if b.byHand == nil {
				b.awaitSign(t, c)
			}
		}
	}
	for _, b := range breakages {
		if b.byHand != nil {
			c.Sync(t, b.app)
			c.WaitFor(t, b.app, argotest.Settled, argotest.Is("status.operationState.syncResult.revision", commit))
			b.byHand(t, c)
			b.awaitSign(t, c)
		}
	}
	// A new commit starts a new sync of an app whose last has failed, so each must come to rest once more.
	for _, b := range breakages {
		c.WaitFor(t, b.app, b.rests(commit))
	}
	c.Refresh(t, apps...)
	return filesAt(2, breakages)
}

// rests holds once nothing more will happen to the app.
func (b breakage) rests(commit string) func(kube.Fields) bool {
	return func(app kube.Fields) bool {
		operation := app.Map("status", "operationState")
		switch b.rule {
		case "job-failed", "project-forbids":
			return operation.String("phase") == "Failed" && operation.String("syncResult", "revision") == commit
		case "hand-edit":
			return app.String("status", "health", "status") == "Healthy"
		case "stale-sync", "finalizer":
			return true
		}
		return app["operation"] == nil
	}
}

func (b breakage) awaitSign(t *testing.T, c *argotest.Cluster) {
	if b.shows.in.Resource == "" {
		c.WaitFor(t, b.app, argotest.Says(b.shows.text))
		return
	}
	c.Eventually(t, func() error {
		list, err := c.API.Dynamic.Resource(b.shows.in).Namespace(b.app).List(t.Context(), meta.ListOptions{})
		if err == nil && !strings.Contains(fmt.Sprint(list.Items), b.shows.text) {
			return fmt.Errorf("no %s of %s say %q", b.shows.in.Resource, b.app, b.shows.text)
		}
		return err
	})
	c.WaitFor(t, b.app, func(app kube.Fields) bool { return !argotest.Settled(app) })
}

func filesAt(step int, breakages []breakage) map[string]string {
	files := map[string]string{}
	for _, b := range breakages {
		files[b.app+"/all.yaml"] = b.commits[min(step, len(b.commits)-1)]
		files["apps/"+b.app+".yaml"] = fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: argocd}
spec:
  project: %[2]s
  source: {repoURL: %[3]q, targetRevision: HEAD, path: %[1]s}
  destination: {server: "https://kubernetes.default.svc", namespace: %[1]s}
  syncPolicy:
    automated: %[4]s
    syncOptions: [CreateNamespace=true]
    retry: {limit: 0}
`, b.app, cmp.Or(b.project, "default"), argotest.URL, cmp.Or(b.automated, "{prune: true}"))
	}
	return files
}

func shipped(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(testtool.Root(t), "deploy", "rbac", name))
	testtool.Must(t, err)
	return string(data)
}

// readerKubeconfig acts as the shipped ServiceAccount, which may read the Secrets' keys too.
func readerKubeconfig(t *testing.T, c *argotest.Cluster) string {
	c.Apply(t, shipped(t, "kubernetes.yaml")+"---\n"+shipped(t, "secret-keys.yaml")+`---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: syncmend-secret-keys}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: syncmend-secret-keys}
subjects: [{kind: ServiceAccount, name: syncmend-reader, namespace: argocd}]
`)
	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	testtool.Must(t, err)
	testtool.Must(t, clientcmd.ResolveLocalPaths(config))
	for _, user := range config.AuthInfos {
		user.Impersonate = "system:serviceaccount:argocd:syncmend-reader"
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testtool.Must(t, clientcmd.WriteToFile(*config, path))
	return path
}

func findings(t *testing.T, checkout string, flags ...string) []model.Finding {
	fix := []string{"fix", checkout, "--repo-url", argotest.URL, "--offline", "--format=json", "--cache-dir", t.TempDir()}
	var report struct {
		Findings []model.Finding
		Notes    []model.Note
	}
	testtool.Must(t, json.Unmarshal([]byte(syncmend(t, 1, append(fix, flags...)...)), &report))
	for _, note := range report.Notes {
		if strings.Contains(note.Message, "permission") {
			t.Errorf("the shipped role falls short: %s", note.Message)
		}
	}
	return report.Findings
}

func syncmend(t *testing.T, wantStatus int, args ...string) string {
	var stdout, stderr strings.Builder
	if status := cli.Run(t.Context(), cli.Process{Args: args, Stdout: &stdout, Stderr: &stderr}); status != wantStatus {
		t.Fatalf("%s exits %d: %s", args[0], status, &stderr)
	}
	return stdout.String()
}
