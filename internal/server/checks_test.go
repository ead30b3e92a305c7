package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
)

const (
	hookFile   = "charts/shop/templates/migrate.yaml"
	configFile = "charts/shop/templates/config.yaml"
)

func pullEvent(repo *githubtest.Repo, action string, number int) object {
	pull := object{"number": number}
	for _, found := range repo.Pulls() {
		if found.Number == number {
			pull["base"] = object{"ref": found.Base}
			pull["head"] = object{"ref": found.Head}
		}
	}
	return repo.Event(maintainer, object{"action": action, "pull_request": pull})
}

func commented(repo *githubtest.Repo, sender string, number int, body string) object {
	return repo.Event(sender, object{
		"action": "created", "issue": object{"number": number, "pull_request": object{}},
		"comment": object{"id": repo.AddComment(number, sender, body), "body": body},
	})
}

// soundRepo is the example without the hook that deadlocks it, whose text is returned too.
func soundRepo(t *testing.T) (w *world, repo *githubtest.Repo, hook string) {
	t.Parallel()
	w = newWorld(t, dbtest.SQLite(t))
	files := stuckApps(t, "shop")
	hook = files[hookFile]
	delete(files, hookFile)
	return w, w.install("acme/gitops", files), hook
}

// expectCheck returns the newest of a commit's check runs.
func expectCheck(t testing.TB, repo *githubtest.Repo, commit string, count int, conclusion string) githubtest.CheckRun {
	t.Helper()
	runs := repo.CheckRuns(commit)
	if len(runs) != count || runs[count-1].Conclusion != conclusion {
		t.Fatalf("want %d check runs, the last a %s; got %+v", count, conclusion, runs)
	}
	return runs[count-1]
}

func TestTheCheckRunJudgesTheMergeAndCanBeRunAgain(t *testing.T) {
	w, repo, hook := soundRepo(t)
	config := repo.File("main", configFile)
	early := strings.Replace(config, "metadata:\n", "metadata:\n  annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/sync-wave: '-9'}\n", 1)
	repo.Commit("main", map[string]string{configFile: early})
	head := repo.Commit("feature", map[string]string{hookFile: hook})
	number := repo.AddPull(githubtest.Pull{Head: "feature", Base: "main", Author: "stranger", Fork: "stranger/gitops"})
	repo.SetRules(githubtest.Rules{NoTrialMerge: true})
	w.serve()
	w.deliver("pull_request", pullEvent(repo, "opened", number))
	await(t, "it waits for GitHub", func() bool { return strings.Contains(w.jobs(queue.Filter{})[0].Reason, "trial merge") })
	repo.SetRules(githubtest.Rules{})
	w.expect("no-fault", "")
	expectCheck(t, repo, head, 1, "success")

	repo.Commit("main", map[string]string{configFile: config})
	w.deliver("check_run", repo.Event(maintainer, object{"action": "rerequested", "check_run": object{"head_sha": head}}))
	w.expect("adds-fault", "")
	annotations := expectCheck(t, repo, head, 2, "failure").Output.Annotations
	if len(annotations) != 1 || annotations[0].Path != hookFile || !strings.Contains(strings.Split(hook, "\n")[annotations[0].Line-1], "hook") {
		t.Errorf("annotations: %+v", annotations)
	}
	w.deliver("check_suite", repo.Event(maintainer, object{"action": "rerequested", "check_suite": object{"head_sha": head}}))
	w.settle()
	edited := pullEvent(repo, "edited", number)
	if _, status := w.app.Deliver("pull_request", edited); status != http.StatusOK {
		t.Errorf("a new title got %d", status)
	}
	edited["changes"] = object{"base": object{"ref": object{"from": "other"}}}
	w.deliver("pull_request", edited)
	w.expect("adds-fault", "")
	// The patch also edits the ConfigMap, which the pull request doesn't, so nothing is suggested.
	if expectCheck(t, repo, head, 3, "failure"); len(repo.Comments(number)) != 1 || len(repo.Reviews(number)) > 0 {
		t.Errorf("comments %+v, reviews %+v", repo.Comments(number), repo.Reviews(number))
	}
}

func TestEveryPullRequestAndMergeGroupGetsAConclusion(t *testing.T) {
	w, repo, hook := soundRepo(t)
	website := w.install("acme/website", map[string]string{"index.html": "no Application here"})
	w.serve()
	w.settle()
	check := func(repo *githubtest.Repo, branch string, files map[string]string, conclusion string) githubtest.CheckRun {
		head := repo.Commit(branch, files)
		w.deliver("pull_request", pullEvent(repo, "opened", repo.AddPull(githubtest.Pull{Head: branch, Base: "main", Author: githubtest.AppBot})))
		w.settle()
		return expectCheck(t, repo, head, 1, conclusion)
	}
	check(website, "text", map[string]string{"index.html": "new"}, "success")
	if run := check(repo, "typo", map[string]string{".syncmend.yaml": "levell: blocks\n"}, "failure"); !strings.Contains(run.Output.Summary, "levell") {
		t.Errorf("the summary is %q", run.Output.Summary)
	}

	base := repo.Head("main")
	branch := "gh-readonly-queue/main/pr-1-" + base
	head := repo.Commit(branch, map[string]string{hookFile: hook})
	w.deliver("merge_group", repo.Event(maintainer, object{
		"action": "checks_requested", "merge_group": object{"head_sha": head, "base_sha": base, "base_ref": "refs/heads/main"},
	}))
	w.settle()
	expectCheck(t, repo, head, 1, "failure")
	w.deliver("check_suite", repo.Event(maintainer, object{"action": "rerequested", "check_suite": object{"head_sha": head, "head_branch": branch}}))
	w.settle()
	expectCheck(t, repo, head, 2, "failure")

	repo.Commit("main", map[string]string{".syncmend.yaml": "levell: blocks\n"})
	check(repo, "mend", map[string]string{".syncmend.yaml": "level: blocks\n"}, "neutral")
}

func TestAnInstallationWithoutTheNewPermissionsKeepsItsComment(t *testing.T) {
	w, repo, hook := soundRepo(t)
	w.app.Accept(nil)
	w.serve()
	head := repo.Commit("feature", map[string]string{hookFile: hook, configFile: repo.File("main", configFile) + "  MODE: migrate\n"})
	number := repo.AddPull(githubtest.Pull{Head: "feature", Base: "main", Author: maintainer})
	w.deliver("pull_request", pullEvent(repo, "opened", number))
	if w.expect("adds-fault", ""); len(repo.CheckRuns(head)) > 0 || len(repo.Comments(number)) != 1 {
		t.Fatalf("check runs %v, comments %v", repo.CheckRuns(head), repo.Comments(number))
	}

	w.app.Accept(map[string]string{"checks": "write"})
	w.deliver("installation", object{"action": "new_permissions_accepted"})
	w.settle()
	w.deliver("issue_comment", commented(repo, "stranger", number, "/syncmend retry"))
	w.expect("ignored", "no write access")
	w.deliver("issue_comment", commented(repo, maintainer, number, "/syncmend fix"))
	w.expect("answered", "")
	comments := repo.Comments(number)
	if expectCheck(t, repo, head, 1, "failure"); !strings.Contains(comments[len(comments)-1].Body, "suggested change") {
		t.Errorf("comments: %+v", comments)
	}
}

func TestTheCheckRunFailsOnAnImmutableFieldAndOnABrokenRender(t *testing.T) {
	const (
		claimFile = "charts/shop/templates/data.yaml"
		claim     = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: slow}}"
	)
	w, repo, _ := soundRepo(t)
	repo.Commit("main", map[string]string{claimFile: claim})
	w.serve()
	for branch, c := range map[string]struct{ text, want string }{
		"class": {strings.Replace(claim, "slow", "fast", 1), "it was slow, and is fast"},
		"typo":  {claim + "{{ end }}", "No longer renders"},
	} {
		head := repo.Commit(branch, map[string]string{claimFile: c.text})
		w.deliver("pull_request", pullEvent(repo, "opened", repo.AddPull(githubtest.Pull{Head: branch, Base: "main", Author: "stranger"})))
		w.expect("adds-fault", "")
		if summary := expectCheck(t, repo, head, 1, "failure").Output.Summary; !strings.Contains(summary, c.want) {
			t.Errorf("%s: the summary is %q", branch, summary)
		}
	}
}
