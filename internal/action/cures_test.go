package action_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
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
	w.event("repository_dispatch", object{
		"action": "argo-out-of-sync", "sender": githubtest.User("dev"), "client_payload": json.RawMessage(respeltSchedule),
	}).gives("opened")
	w.contains("the branch", w.repo.File(w.theFix().Head, "shop/schedule.yaml"), "keepFor: 72h0m0s")
}

func TestEachCureForFitGivesOnePullRequest(t *testing.T) {
	onOurHost := strings.NewReplacer("https://github.com/example/gitops", githubtest.WebURL+"/"+repoName)
	for _, c := range testtool.CureCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			for name, text := range c.Files {
				c.Files[name] = onOurHost.Replace(text)
			}
			w := newWorld(t, c.Files)
			application := onOurHost.Replace(string(c.Application))
			w.event("repository_dispatch", object{
				"action": "argo-out-of-sync", "sender": githubtest.User("dev"),
				"client_payload": json.RawMessage(application),
			}).gives("opened")
			first := w.theFix()

			evidence := filepath.Join(testtool.WriteTree(t, files{"app.json": application}), "app.json")
			w.command([]string{"fix", w.repo.Checkout("main"), "--pr", "--offline", "--evidence", evidence}).ends(0)
			w.repo.Commit("main", files{"README.md": "Our apps.\n"})
			w.push().ends(0)
			if now := w.pulls(1)[0]; now.Title != first.Title || now.Closed {
				t.Errorf("the pull request %q became %+v", first.Title, now)
			}
		})
	}
}

func TestARefreshDoesNotShrinkAPatchToTheObjectsThatWereKept(t *testing.T) {
	var list struct{ Items []object }
	testtool.Must(t, json.Unmarshal([]byte(respeltSchedule), &list))
	status := list.Items[0]["status"].(object)
	var manifests []string
	var resources []any
	items := list.Items[:1]
	for i := range 8 {
		name := fmt.Sprint("nightly-", i)
		manifests = append(manifests, strings.Replace(schedule, "nightly", name, 1))
		resources = append(resources, object{
			"group": "backup.example.com", "kind": "Schedule", "name": name, "namespace": "shop",
			"status": "OutOfSync", "health": object{"status": "Healthy"},
		})
		items = append(items, object{
			"apiVersion": "backup.example.com/v1", "kind": "Schedule", "metadata": object{"name": name, "namespace": "shop"},
			"spec": object{"cron": "0 2 * * *", "keepFor": "72h0m0s", "exclude": slices.Repeat([]string{"tmp"}, 400)},
		})
	}
	status["resources"] = resources
	live, _ := json.Marshal(object{"apiVersion": "v1", "kind": "List", "items": items})
	evidence := filepath.Join(testtool.WriteTree(t, files{"live.json": string(live)}), "live.json")
	w := newWorld(t, app("shop", hook), files{"shop/schedule.yaml": strings.Join(manifests, "---\n")})
	w.command([]string{"fix", w.repo.Checkout("main"), "--pr", "--offline", "--evidence", evidence}).ends(0)

	w.repo.Commit("main", files{"README.md": "Our apps.\n"})
	w.push().ends(0)
	pull := w.pulls(1)[0]
	patched := w.repo.File(pull.Head, "shop/schedule.yaml")
	if pull.Closed || strings.Count(patched, "72h0m0s") != len(manifests) {
		t.Errorf("closed is %v, and the branch has:\n%s", pull.Closed, patched)
	}
}
