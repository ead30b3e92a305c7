package action_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

// check prepares the job for the pull request #1 from the branch feature, on a checkout of the given commit.
func (w *world) check(commit string, env ...string) *job {
	w.repo.Git("update-ref", "refs/pull/1/merge", commit)
	base := w.repo.Pulls()[0].Base
	side := func(branch string) object {
		return object{"ref": branch, "sha": w.repo.Head(branch), "repo": w.repo.Describe()}
	}
	return w.event("pull_request",
		object{"action": "synchronize", "sender": githubtest.User("stranger"), "pull_request": object{"number": 1, "head": side("feature"), "base": side(base)}},
		append([]string{"GITHUB_REF=refs/pull/1/merge", "GITHUB_WORKSPACE=" + w.repo.Checkout(commit)}, env...)...)
}

func (w *world) propose(content files) (mergeCommit string) {
	w.repo.Commit("feature", content)
	if len(w.repo.Pulls()) == 0 {
		w.repo.AddPull(githubtest.Pull{Head: "feature", Base: "main", Author: "stranger"})
	}
	return w.repo.MergeCommit("main", "feature")
}

func TestTheCheckReportsOnlyWhatAPullRequestAdds(t *testing.T) {
	w := newWorld(t, app("old", deadlockedHook), app("shop", hook))
	w.writesNothing(func() {
		w.check(w.propose(files{"old/job.yaml": "# moved down\n" + deadlockedHook})).gives("passed")
	})

	job := w.check(w.propose(files{"shop/job.yaml": deadlockedHook})).ends(1, "::error title=shop%3A hook-deadlock,file=shop/job.yaml,line=")
	sarif := job.read(job.output("sarif-file"))
	comment := w.theComment(1, "adds 1 fault", "```diff")
	w.contains("the SARIF", sarif, `"uri": "shop/job.yaml"`)
	w.contains("the summary", job.summary(), "adds 1 fault")
	if all := job.log.String() + sarif + job.summary(); strings.Contains(all, "old/job.yaml") || job.output("result") != "faults-added" {
		t.Errorf("result %s, or the base's fault is reported:\n%s", job.output("result"), all)
	}

	w.check(w.propose(files{"shop/job.yaml": hook + "# mended\n"})).gives("passed")
	if w.theComment(1, "adds no fault").ID != comment.ID {
		t.Error("the comment was replaced")
	}
}

func TestTheCheckBlamesNoOneElsesCommits(t *testing.T) {
	w := newWorld(t, app("old", deadlockedHook), app("shop", hook))
	w.propose(files{"README.md": "hello"})
	w.repo.Commit("main", files{"old/job.yaml": hook, "shop/job.yaml": deadlockedHook})
	w.check(w.repo.Head("feature")).gives("passed")
	w.check(w.repo.MergeCommit("main", "feature")).gives("passed")
	w.check(w.repo.Head("main")).ends(2, "neither the pull request's head")
}

func TestTheCheckOfNewDeletedAndBrokenFiles(t *testing.T) {
	for name, c := range map[string]struct {
		base, change files
		status       int
		want         string
	}{
		"the first app":   {files{"README.md": "hello"}, app("shop", deadlockedHook), 1, "file=deploy/shop/job.yaml"},
		"a moved file":    {app("shop", deadlockedHook), files{"shop/job.yaml": githubtest.Deleted, "shop/hook.yaml": deadlockedHook}, 0, ""},
		"a broken render": {app("shop", hook), files{"shop/job.yaml": hook + "oops: [\n"}, 1, "::error title=shop::shop no longer renders"},
		"broken before":   {app("shop", hook+"oops: [\n"), files{"shop/job.yaml": hook + "oops: {\n"}, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, inFolder("deploy", c.base))
			w.check(w.propose(inFolder("deploy", c.change)), "INPUT_PATH=deploy").ends(c.status, c.want)
		})
	}
}

func TestTheCheckWorksWithAForksReadOnlyToken(t *testing.T) {
	w := newWorld(t, app("shop", hook))
	w.repo.SetRules(githubtest.Rules{ReadOnlyToken: true})
	job := w.check(w.propose(files{"shop/job.yaml": deadlockedHook})).ends(1, "file=shop/job.yaml", "always read-only")
	w.contains("the summary", job.summary(), "adds 1 fault")
}

func TestAnInterruptedCheckDoesNotPass(t *testing.T) {
	w := newWorld(t, app("shop", hook))
	merge := w.propose(files{"README.md": "hello"})
	w.github.Intercept(func(call githubtest.Call) githubtest.Fault {
		if strings.HasSuffix(call.Path, "/comments") {
			return githubtest.Fault{Status: http.StatusUnauthorized}
		}
		return githubtest.Fault{}
	})
	for _, job := range []*job{w.check(merge), w.check(merge, "INPUT_LEVEL=wrong"), w.check(w.repo.Head("main"))} {
		if result := job.ends(2).output("result"); result != "failed" {
			t.Errorf("result %q:\n%s", result, &job.log)
		}
	}
}

func TestAMergeGroupIsChecked(t *testing.T) {
	w := newWorld(t, app("old", deadlockedHook), app("shop", hook))
	queued := func(content files) *job {
		head := w.repo.Commit("gh-readonly-queue/main/pr-1-abc", content)
		group := object{"head_sha": head, "base_sha": w.repo.Head("main"), "base_ref": "refs/heads/main"}
		return w.event("merge_group", object{"action": "checks_requested", "merge_group": group},
			"GITHUB_REF=refs/heads/gh-readonly-queue/main/gone", "GITHUB_WORKSPACE="+w.repo.Checkout(head))
	}
	w.writesNothing(func() {
		queued(files{"README.md": "hello"}).gives("passed")
		queued(files{"shop/job.yaml": deadlockedHook}).ends(1, "file=shop/job.yaml")
	})
}

func TestASuggestedChangeCuresTheFault(t *testing.T) {
	w := newWorld(t, app("old", hook))
	merge := w.propose(app("shop", deadlockedHook))
	w.check(merge).ends(1)
	w.check(merge).ends(1)
	reviews := w.repo.Reviews(1)
	if len(reviews) != 1 {
		t.Fatalf("reviews: %+v", reviews)
	}
	w.repo.CommitSuggestions("feature", reviews[0])
	w.check(w.repo.MergeCommit("main", "feature")).gives("passed")
}

const (
	claim   = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\nspec:\n  storageClassName: slow\n"
	cronJob = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: sweep}\n"
)

func TestTheCheckFailsOnWhatArgoCDWouldRefuse(t *testing.T) {
	const set = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: teams}
spec:
  goTemplate: true
  generators: [{list: {elements: [{team: blue}]}}]
  template:
    metadata: {name: "{{ .team }}"}
    spec: {source: {repoURL: https://charts.example.com, chart: team}, destination: {name: in-cluster}}
`
	fast := strings.Replace(claim, "slow", "fast", 1)
	for name, c := range map[string]struct {
		base, change files
		status       int
		want         string
	}{
		"an immutable field": {files{"shop/data.yaml": claim}, files{"shop/data.yaml": fast}, 1, "file=shop/data.yaml,line=5"},
		"a new object":       {files{"README.md": "hello"}, files{"shop/data.yaml": fast}, 0, ""},
		"a change that is meant": {
			files{"shop/data.yaml": claim},
			files{"shop/data.yaml": fast, ".syncmend.yaml": "ignore: [{rule: immutable-field, reason: it is replaced}]"}, 0, "",
		},
		"the same mistake again": {
			files{"shop/sweep.yaml": cronJob}, files{"shop/tidy.yaml": strings.Replace(cronJob, "sweep", "tidy", 1)}, 1, "CronJob tidy",
		},
		"an old mistake": {files{"shop/sweep.yaml": cronJob}, files{"shop/sweep.yaml": "# hourly\n" + cronJob}, 0, ""},
		"a broken set":   {files{"set.yaml": set}, files{"set.yaml": strings.Replace(set, ".team", ".team | nope", 1)}, 1, "ApplicationSet teams"},
		"a broken file":  {files{"set.yaml": set}, files{"set.yaml": set + "oops: [\n"}, 1, "no longer renders"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, app("shop", hook), c.base)
			w.check(w.propose(c.change)).ends(c.status, c.want)
		})
	}
}
