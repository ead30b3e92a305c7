package cures

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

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

type files = map[string]string

// row is one app. Its name is also that of its folder and its namespace.
type row struct {
	app string
	// options are the app's sync options, besides CreateNamespace.
	options []string
	// prunes turns on automated pruning.
	prunes bool
	// given is applied by hand beforehand.
	given string
	// files lie in the app's folder, unless a name starts with a slash. If broken is set, they are synced first and
	// then replaced by those.
	files, broken files
	// controller acts on the cluster once the app has been synced.
	controller func(*testing.T, *argotest.Cluster)
	// shows holds for the Application once it has the fault. The default is OutOfSync after a sync that succeeded.
	shows func(kube.Fields) bool
	// says and adds are patterns for the finding's message and for its diff.
	says, adds string
	// kept reads a live value that neither the patch nor a later sync may change.
	kept func(*testing.T, *argotest.Cluster) any
}

func rows() []row { return slices.Concat(lastingDiffs(), refusals()) }

func (r row) application() string {
	retries := 5
	if r.shows != nil {
		retries = 0 // a refusal would only be repeated
	}
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: %[1]s
  namespace: argocd
spec:
  project: default
  source:
    repoURL: %[2]s
    targetRevision: HEAD
    path: %[1]s
  destination:
    server: https://kubernetes.default.svc
    namespace: %[1]s
  syncPolicy:
    automated: {prune: %[5]v}
    retry: {limit: %[4]d}
    syncOptions: [%[3]s]
`, r.app, argotest.URL, strings.Join(append([]string{"CreateNamespace=true"}, r.options...), ", "), retries, r.prunes)
}

func repoOf(filesOf func(row) files) files {
	all := files{}
	for _, r := range rows() {
		all["apps/"+r.app+".yaml"] = r.application()
		for name, text := range filesOf(r) {
			if fromRoot, ok := strings.CutPrefix(name, "/"); ok {
				all[fromRoot] = text
			} else {
				all[r.app+"/"+name] = text
			}
		}
	}
	return all
}

func appNames() []string {
	var names []string
	for _, r := range rows() {
		names = append(names, r.app)
	}
	return names
}

func TestArgoCDAcceptsEachCure(t *testing.T) {
	c := argotest.Start(t, argotest.Options{Controllers: []string{"ttl-after-finished"}})
	c.RouteWebhooks(withRespelling(c.Fakes.Webhook))
	repo, broken := bringToFault(t, c)
	kept := map[string]any{}
	for _, r := range rows() {
		if r.kept != nil {
			kept[r.app] = r.kept(t, c)
		}
	}

	patched := patch(t, c, broken)
	if t.Failed() {
		return
	}
	// The Applications come first, as they would from a parent: an ignore rule must be in force before the next sync.
	c.ApplyRoots(t, patched)
	commit := repo.Commit(t, patched)
	c.Refresh(t, appNames()...)
	for _, name := range appNames() {
		c.WaitFor(t, name, isSyncedAndHealthy, argotest.Is("status.sync.revision", commit))
		c.Sync(t, name)
	}
	for _, name := range appNames() {
		c.WaitFor(t, name, argotest.Settled, argotest.Is("status.operationState.syncResult.revision", commit))
	}
	c.Refresh(t, appNames()...)
	for _, r := range rows() {
		c.WaitFor(t, r.app, argotest.Settled)
		if r.kept != nil && r.kept(t, c) != kept[r.app] {
			t.Errorf("%s: a sync overwrote the live value", r.app)
		}
	}
}

func isSyncedAndHealthy(app kube.Fields) bool {
	return app.String("status", "sync", "status") == "Synced" && app.String("status", "health", "status") == "Healthy"
}

func hasSynced(app kube.Fields) bool {
	return app["operation"] == nil && app.String("status", "operationState", "phase") == "Succeeded"
}

func staysOutOfSync(app kube.Fields) bool {
	isHealthy := app.String("status", "health", "status") == "Healthy"
	return hasSynced(app) && isHealthy && app.String("status", "sync", "status") == "OutOfSync"
}

// bringToFault returns the repo and its files once every app shows its fault.
func bringToFault(t *testing.T, c *argotest.Cluster) (argotest.Repo, files) {
	for _, r := range rows() {
		if r.given != "" {
			c.Apply(t, r.given)
		}
	}
	first := repoOf(func(r row) files { return r.files })
	repo := c.Serve(t, argotest.URL, first)
	// The other apps start at the last commit. A newer one would have them synced again, which undoes their faults.
	var early []string
	for _, r := range rows() {
		if r.broken != nil {
			early = append(early, r.app)
			c.Apply(t, r.application())
		}
	}
	for _, name := range early {
		c.WaitFor(t, name, argotest.Settled)
	}
	broken := repoOf(func(r row) files {
		if r.broken != nil {
			return r.broken
		}
		return r.files
	})
	repo.Commit(t, broken)
	c.Refresh(t, early...)
	c.ApplyRoots(t, broken)
	for _, r := range rows() {
		if r.controller != nil {
			c.WaitFor(t, r.app, hasSynced)
			r.controller(t, c)
		}
	}
	// Only a hard refresh renders again, and so draws a new random value.
	hardRefresh(t, c)
	for _, r := range rows() {
		if r.shows == nil {
			r.shows = staysOutOfSync
		}
		c.WaitFor(t, r.app, r.shows)
	}
	return repo, broken
}

// patch runs fix on a checkout, checks what it says of each app, and returns the files that it leaves.
func patch(t *testing.T, c *argotest.Cluster, broken files) files {
	dir := testtool.WriteTree(t, broken)
	var stdout, stderr strings.Builder
	status := cli.Run(t.Context(), cli.Process{Stdout: &stdout, Stderr: &stderr, Args: []string{
		"fix", dir, "--write", "--live", "--kubeconfig", c.Kubeconfig, "--stuck-after=1ms",
		"--repo-url", argotest.URL, "--offline", "--format=json",
	}})
	var report model.Report
	if err := json.Unmarshal([]byte(stdout.String()), &report); err != nil || status != 0 {
		t.Errorf("fix exits %d: %v\n%s", status, err, &stderr)
	}
	for _, r := range rows() {
		at := slices.IndexFunc(report.Findings, func(f *model.Finding) bool { return f.App == r.app })
		if at < 0 {
			t.Errorf("%s has no finding", r.app)
			continue
		}
		f := report.Findings[at]
		if !regexp.MustCompile(r.says).MatchString(f.Message) || !regexp.MustCompile(r.adds).MatchString(f.Fix.Diff) {
			t.Errorf("%s: %s\n%s\n%s\nwant %q and %q", r.app, f.Message, f.Fix.Advice, f.Fix.Diff, r.says, r.adds)
		}
	}
	return testtool.ReadTree(t, dir)
}
