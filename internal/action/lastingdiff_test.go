package action_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

const schedule = `apiVersion: backup.example.com/v1
kind: Schedule
metadata:
  name: nightly
spec:
  cron: 0 2 * * *
  keepFor: 72h
`

// Only the live object shows the respelling, and a push comes with none.
const respeltSchedule = `{"apiVersion": "v1", "kind": "List", "items": [
 {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "shop", "namespace": "argocd"},
  "spec": {"syncPolicy": {"automated": {}}, "destination": {"server": "https://kubernetes.default.svc", "namespace": "shop"}},
  "status": {"sync": {"status": "OutOfSync", "revision": "1f0c2d3"}, "health": {"status": "Healthy"},
   "operationState": {"phase": "Succeeded", "syncResult": {"revision": "1f0c2d3", "resources": [
    {"group": "backup.example.com", "kind": "Schedule", "name": "nightly", "namespace": "shop", "status": "Synced"}]}},
   "resources": [{"group": "backup.example.com", "kind": "Schedule", "name": "nightly", "namespace": "shop", "status": "OutOfSync"}]}},
 {"apiVersion": "backup.example.com/v1", "kind": "Schedule", "metadata": {"name": "nightly", "namespace": "shop"},
  "spec": {"cron": "0 2 * * *", "keepFor": "72h0m0s", "bucket": "internal-name"}}]}`

func TestALastingDiffKeepsItsPullRequestUntilGitChanges(t *testing.T) {
	w := newWorld(t, app("shop", hook), files{"shop/schedule.yaml": schedule})
	evidence := filepath.Join(t.TempDir(), "live.json")
	testtool.Must(t, os.WriteFile(evidence, []byte(respeltSchedule), 0o644))
	w.command([]string{"fix", w.repo.Checkout("main"), "--pr", "--offline", "--evidence", evidence}).ends(0)
	pull := w.theFix()
	w.contains("the title", pull.Title, "shop: write keepFor of Schedule nightly")
	w.contains("the body", pull.Body, "72h0m0s", "nothing changes on the cluster", "compared again")
	if strings.Contains(pull.Body, "cold boot") {
		t.Errorf("the body speaks of a boot:\n%s", pull.Body)
	}

	reworded := strings.Replace(schedule, "keepFor: 72h", "keepFor: 72h # three days", 1)
	w.repo.Commit("main", files{"shop/schedule.yaml": reworded})
	w.push().ends(0)
	w.contains("the branch", w.repo.File(w.theFix().Head, "shop/schedule.yaml"), "keepFor: 72h0m0s # three days")

	// The stored spelling is that of the old value, so it must not be written over a new one.
	w.repo.Commit("main", files{"shop/schedule.yaml": strings.Replace(schedule, "72h", "96h0m0s", 1)})
	w.push().ends(0)
	if pull := w.pulls(1)[0]; !pull.Closed {
		t.Errorf("the pull request is still open: %+v", pull)
	}
}

func TestAnAlertWithItsLiveObjectsOpensThePullRequest(t *testing.T) {
	w := newWorld(t, app("shop", hook), files{"shop/schedule.yaml": schedule})
	report := issue{title: "shop stays OutOfSync", body: "```json\n" + respeltSchedule + "\n```"}
	report.number = w.repo.AddIssue(report.title, report.body)
	w.label(report).ends(0)
	w.contains("the branch", w.repo.File(w.theFix().Head, "shop/schedule.yaml"), "keepFor: 72h0m0s")
}
