package server_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
)

// served is a server that has indexed the example repo.
func served(t *testing.T, flags ...string) (*replica, *githubtest.Repo) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	repo := w.install("acme/gitops", example(t))
	r := w.serve(flags...)
	w.settle()
	return r, repo
}

func TestSignedIssueGivesOneDraftThatCures(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	repo := w.install("acme/gitops", example(t))
	w.serve()
	w.deliver("issues", labelled(repo, maintainer, repo.AddIssue(issueTitle("shop"), ""), "shop"))
	w.expect("opened", "hook-deadlock")
	w.deliver("repository_dispatch", dispatch(repo, "shop"))
	w.expect("unchanged", "/pull/2")
	pull := expectPulls(t, repo, 1)[0]
	w.run("scan", "--offline", repo.Checkout(pull.Head))
	if list := w.run("jobs"); !strings.Contains(list, "acme/gitops  #1") || strings.Contains(list, "discover") {
		t.Errorf("syncmend jobs printed:\n%s", list)
	}
	var listed struct{ Jobs []queue.Job }
	testtool.Must(t, json.Unmarshal([]byte(w.run("jobs", "--format=json", "--repo=ACME/gitops", "--state=done", "--limit=1")), &listed))
	if len(listed.Jobs) != 1 || listed.Jobs[0].Kind != "dispatch" {
		t.Errorf("the JSON lists %+v", listed.Jobs)
	}
}

func TestOnlyWritersAndTheRepoLabelTrigger(t *testing.T) {
	w, repo := served(t)
	issue := repo.AddIssue(issueTitle("shop"), "")
	w.deliver("issues", labelled(repo, "stranger", issue, "shop"))
	w.expect("ignored", "stranger has no write access")

	repo.Commit("main", map[string]string{".syncmend.yaml": "bot:\n  label: stuck\n  allowedBots: [pager]\n"})
	w.deliver("push", pushed(repo))
	w.expect("ignored", "None of our pull requests")
	event := labelled(repo, "pager[bot]", issue, "shop")
	if _, status := w.app.Deliver("issues", event); status != http.StatusOK {
		t.Fatalf("a label that is no longer the trigger got %d", status)
	}
	expectPulls(t, repo, 0)
	event["label"] = object{"name": "Stuck"}
	w.deliver("issues", event)
	w.expect("opened", "")
}

func TestPushClosesAndPullRequestIsChecked(t *testing.T) {
	w, repo := served(t)
	const hook = "charts/shop/templates/migrate.yaml"
	broken := repo.File("main", hook)
	w.deliver("repository_dispatch", dispatch(repo, "shop"))
	w.expect("opened", "")
	repo.Commit("main", map[string]string{hook: githubtest.Deleted})
	w.deliver("push", pushed(repo))
	if w.expect("closed", "gone"); !repo.Pulls()[0].Closed {
		t.Fatal("the pull request is still open")
	}

	repo.Commit("feature", map[string]string{hook: broken})
	number := repo.AddPull(githubtest.Pull{Head: "feature", Base: "main", Author: maintainer})
	event := repo.Event(maintainer, object{"action": "synchronize", "pull_request": object{"number": number, "base": object{"ref": "main"}}})
	w.deliver("pull_request", event)
	w.expect("adds-fault", "1 fault")
	repo.Commit("feature", map[string]string{hook: githubtest.Deleted})
	w.deliver("pull_request", event)
	w.expect("no-fault", "")
	if comments := repo.Comments(number); len(comments) != 1 || !strings.Contains(comments[0].Body, "no fault") {
		t.Fatalf("got %+v, want one comment that was edited in place", comments)
	}
}

// atFirstWrite acts once, when a job has made its first change to a repo.
func (w *world) atFirstWrite(act func()) {
	act = sync.OnceFunc(act)
	w.github.Intercept(func(call githubtest.Call) githubtest.Fault {
		if call.Method == http.MethodPost && strings.HasPrefix(call.Path, "/repos/") {
			return githubtest.Fault{Then: act}
		}
		return githubtest.Fault{}
	})
}

func TestRepoRenamedMidJob(t *testing.T) {
	w, repo := served(t)
	w.atFirstWrite(func() { w.app.Rename(repo, "acme/platform") })
	w.alert("firing", "shop")
	if job := w.expect("opened", "acme/platform/pull/"); job.Repo != "acme/platform" {
		t.Errorf("the job is listed under %s", job.Repo)
	}
	expectPulls(t, repo, 1)
}

func TestRepoUninstalledMidJob(t *testing.T) {
	w, repo := served(t)
	w.atFirstWrite(func() { w.app.Uninstall(repo) })
	w.alert("firing", "shop")
	w.expect("no-access", "not accessible")
	expectPulls(t, repo, 0)

	w.deliver("installation_repositories", object{"action": "removed"})
	w.settle()
	w.alert("firing", "storefront")
	w.expect("unknown-app", "")
}

func TestRateLimitCostsNoAttempt(t *testing.T) {
	w, repo := served(t)
	w.github.Intercept(func(githubtest.Call) githubtest.Fault {
		return githubtest.Fault{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1800"}}}
	})
	w.deliver("repository_dispatch", dispatch(repo, "shop"))
	await(t, "the job waits for the limit", func() bool { return w.jobs(queue.Filter{})[0].Outcome == "rate-limited" })
	job := w.jobs(queue.Filter{})[0]
	if job.Attempts != 0 || job.Due.Sub(job.Updated).Minutes() < 29 {
		t.Fatalf("got %+v", job)
	}
	w.github.Intercept(nil)
	w.run("jobs", "retry", string(encode(job.ID)))
	w.expect("opened", "")
}

func TestMissedWebhookIsRedelivered(t *testing.T) {
	w, repo := served(t)
	w.stop()
	if _, status := w.app.Deliver("repository_dispatch", dispatch(repo, "shop")); status != 0 {
		t.Fatalf("a stopped server answered %d", status)
	}
	for range 120 { // more than a page, and none worth asking for
		w.app.Deliver("issues", object{"action": "edited"})
	}
	w.github.Intercept(nil)
	w.start()
	await(t, "the pull request is open", func() bool { return len(repo.Pulls()) == 1 })
	w.settle()
	asked := 0
	for _, call := range w.github.Writes() {
		asked += strings.Count(call.Path, "/attempts")
	}
	if asked != 1 {
		t.Fatalf("%d deliveries were asked for", asked)
	}
}

func TestShutdownFinishesTheRunningJob(t *testing.T) {
	w, repo := served(t, "--drain=4m")
	writing, release := make(chan struct{}), make(chan struct{})
	w.atFirstWrite(func() { close(writing); <-release })
	w.alert("firing", "shop")
	<-writing
	go func() {
		defer close(release)
		await(t, "the server drains", func() bool { return strings.Contains(w.log(), "draining") })
	}()
	w.stop()
	expectPulls(t, repo, 1)
}

func TestDryRunWritesNothing(t *testing.T) {
	w, repo := served(t, "--dry-run")
	issue := repo.AddIssue(issueTitle("shop"), "")
	w.deliver("issues", labelled(repo, maintainer, issue, "shop"))
	w.expect("planned", "hook-deadlock")
	for _, call := range w.github.Writes() {
		if strings.HasPrefix(call.Path, "/repos/") {
			t.Errorf("a dry run called %s", call)
		}
	}
}
