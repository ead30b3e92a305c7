package action_test

import (
	"os"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

// tracking is the app shop, whose Application tracks a branch.
func tracking(branch, job string) files {
	content := app("shop", job)
	content["apps/shop.yaml"] = strings.Replace(content["apps/shop.yaml"], "path: shop", "path: shop, targetRevision: "+branch, 1)
	return content
}

func TestTheCheckTakesTheCheckoutAsThePullRequestsBase(t *testing.T) {
	for name, c := range map[string]struct {
		defaultBranch, base string
		onBase              files
	}{
		"a default branch of another name":  {"develop", "develop", files{"README.md": "hello"}},
		"an environment's branch":           {"main", "production", files{"README.md": "hello"}},
		"a branch that has no Applications": {"main", "production", files{"apps/shop.yaml": githubtest.Deleted}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tracking(c.base, hook))
			w.repo.Git("branch", "feature", w.repo.Commit(c.base, c.onBase))
			w.repo.DefaultBranch = c.defaultBranch
			w.repo.Commit("feature", files{"shop/job.yaml": deadlockedHook})
			w.repo.AddPull(githubtest.Pull{Head: "feature", Base: c.base, Author: "dev"})
			// The checkout has every branch, as with fetch-depth: 0. Reading one takes git, which offline forbids.
			w.check(w.repo.MergeCommit(c.base, "feature"), "INPUT_OFFLINE=false", "PATH="+os.Getenv("PATH")).ends(1, "file=shop/job.yaml")
			w.theComment(1, "```diff")
		})
	}
}

func TestAFixGoesToTheBranchThatTheAppTracks(t *testing.T) {
	for name, c := range map[string]struct{ onMain, onProduction files }{
		"the fault is on both":           {tracking("production", deadlockedHook), files{"README.md": "hello"}},
		"the fault is on that one alone": {tracking("production", hook), files{"shop/job.yaml": deadlockedHook}},
		"it has no Applications":         {tracking("production", hook), files{"shop/job.yaml": deadlockedHook, "apps/shop.yaml": githubtest.Deleted}},
		"it has a copy of the repo":      {tracking("main", deadlockedHook), tracking("production", deadlockedHook)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.onMain)
			head := w.repo.Commit("production", c.onProduction)
			payload := object{"app": "shop", "sync": "OutOfSync", "health": "Missing"}
			if strings.Contains(name, "copy") {
				payload["targetRevision"] = "production"
			}
			w.event("repository_dispatch", object{"client_payload": payload}).gives("opened")
			pull := w.pulls(1)[0]
			if changed := w.repo.Git("diff", "--name-only", head, pull.Head); pull.Base != "production" ||
				w.repo.Git("rev-parse", pull.Head+"^") != head || changed != "shop/job.yaml" {
				t.Fatalf("it changes %s in %+v", changed, pull)
			}
			w.writesNothing(func() { w.push().gives("unchanged") })
			w.repo.Commit("production", files{"shop/job.yaml": hook})
			w.push().gives("closed")
		})
	}
}

func TestFixPRGoesToTheBranchThatTheAppTracks(t *testing.T) {
	for name, checkedOut := range map[string]string{"from the default branch": "main", "from that branch": "production"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tracking("production", "# only on main\n"+hook))
			head := w.repo.Commit("production", files{"shop/job.yaml": deadlockedHook, "apps/shop.yaml": githubtest.Deleted})
			job := w.command([]string{"fix", w.repo.Checkout(checkedOut), "--pr", "--offline", "--base", checkedOut}).ends(0, "hook-deadlock")
			if pull := w.pulls(1)[0]; pull.Base != "production" || w.repo.Git("rev-parse", pull.Head+"^") != head {
				t.Errorf("%+v", pull)
			}
			if strings.Contains(job.log.String(), "|   annotations:") {
				t.Errorf("it quotes the line of another branch:\n%s", &job.log)
			}
		})
	}
}

func TestATrackedBranchIsFollowedToItsRecovery(t *testing.T) {
	w := newWorld(t, tracking("production", hook))
	old := w.repo.Commit("production", files{"shop/job.yaml": deadlockedHook})
	w.dispatch("shop").gives("opened")
	w.repo.Merge(1)
	merge := w.repo.Head("production")
	notify := func(status object) *job {
		status["app"] = "shop"
		status["revision"] = merge
		status["targetRevision"] = "production"
		return w.event("repository_dispatch", object{"client_payload": status})
	}
	operation := object{"phase": "Running", "startedAt": "2020-01-01T00:00:00Z", "syncResult": object{"revision": old}}
	notify(object{"sync": "OutOfSync", "health": "Missing", "operationState": operation}).gives("needs-action")
	w.theComment(1, "argocd app terminate-op shop")
	notify(object{"sync": "Synced", "health": "Healthy"}).gives("recovered")
	w.lastComment(1, "has recovered")
	w.writesNothing(func() { notify(object{"sync": "Synced", "health": "Healthy"}).gives("nothing") })
}

func TestAnAbsentMasterStandsForTheDefaultBranch(t *testing.T) {
	for name, base := range map[string]string{"absent": "main", "present": "master"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tracking("master", deadlockedHook))
			w.repo.Commit(base, files{"README.md": "hello"})
			w.event("repository_dispatch", object{
				"action": "argo-out-of-sync", "sender": githubtest.User("dev"),
				"client_payload": object{"app": "shop", "sync": "OutOfSync", "health": "Missing"},
			}).gives("opened")
			if got := w.pulls(1)[0].Base; got != base {
				t.Errorf("the pull request goes into %s, want %s", got, base)
			}
		})
	}
}
