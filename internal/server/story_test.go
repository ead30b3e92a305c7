package server_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
)

const manualApp = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  source: {repoURL: %s.git, path: %s}
  destination: {server: https://kubernetes.default.svc, namespace: default}
`

func TestArgoCDAndTheAppGoFromADeadlockToItsRecovery(t *testing.T) {
	argotest.Require(t)
	w := newWorld(t, dbtest.SQLite(t))
	files := testtool.ReadTree(t, filepath.Join(testtool.Root(t), "testdata", "scenarios", "presync-needs-configmap", "before"))
	repo := w.install("acme/gitops", files)
	server := w.serve()

	cluster := argotest.Start(t, argotest.Options{})
	cluster.ServeGit(repo.URL()+".git", repo.Dir)
	var printed struct{ Data map[string]string }
	settings := w.run("init", w.dir, "--print=notifications", "--stuck-after=5s", "--server="+server.url(""))
	testtool.Must(t, yaml.Unmarshal([]byte(settings), &printed))
	cluster.StartNotifications(t, printed.Data, map[string]string{"syncmend-token": alertToken})
	cluster.Apply(t, repo.File("main", "apps/orders.yaml"))

	// The controller looks at an app when it changes, and each comparison changes it.
	watched := []string{"orders"}
	until := func(what string, holds func() bool) {
		t.Helper()
		await(t, what, func() bool {
			for _, app := range watched {
				cluster.Refresh(t, app)
			}
			time.Sleep(time.Second)
			return holds()
		})
		w.settle()
	}
	until("a pull request is open", func() bool { return len(repo.Pulls()) > 0 })
	if body := expectPulls(t, repo, 1)[0].Body; !strings.Contains(body, "**Observed:**") {
		t.Errorf("the notification didn't confirm the fault:\n%s", body)
	}

	repo.Merge(1)
	w.deliver("push", pushed(repo))
	until("the bot says to terminate the sync", func() bool { return countComments(repo, 1, "argocd app terminate-op orders") > 0 })
	cluster.Terminate(t, "orders")
	cluster.WaitFor(t, "orders", argotest.Settled, argotest.Is("status.sync.revision", repo.Head("main")))
	until("the bot reports the recovery", func() bool { return countComments(repo, 1, "has recovered") > 0 })

	answered := func() float64 {
		return server.metric(`syncmend_webhooks_total{code="200",route="alerts"}`) +
			server.metric(`syncmend_webhooks_total{code="202",route="alerts"}`)
	}
	before := answered()
	repo.Commit("main", map[string]string{"idle/config.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: idle}}"})
	until("the later commit is reported", func() bool { return answered() > before })
	if len(repo.Pulls()) != 1 || countComments(repo, 1, "has recovered") != 1 || countComments(repo, 1, "terminate-op") != 1 {
		t.Errorf("%d pull requests, with the comments %+v", len(repo.Pulls()), repo.Comments(1))
	}

	// Two outages with no sync at all, which Argo CD's own triggers miss.
	watched = []string{"never-synced", "never-rendered"}
	for app, path := range map[string]string{"never-synced": "idle", "never-rendered": "nowhere"} {
		cluster.Apply(t, fmt.Sprintf(manualApp, app, repo.URL(), path))
	}
	until("both are reported", func() bool {
		jobs := w.jobs(queue.Filter{})
		return !slices.ContainsFunc(watched, func(app string) bool {
			return !slices.ContainsFunc(jobs, func(job queue.Job) bool { return job.Subject == app })
		})
	})
	if failed := w.jobs(queue.Filter{State: queue.Failed}); len(failed) > 0 {
		t.Errorf("failed jobs: %+v", failed)
	}
	t.Log(w.run("jobs"))
}
