package action_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

func TestTwoIssuesAndADispatchGiveOneDraft(t *testing.T) {
	w := newWorld(t)
	first, second := w.alertIssue("shop"), w.alertIssue("shop")
	job := w.label(first).gives("opened")
	w.label(second).gives("updated")
	w.writesNothing(func() {
		w.dispatch("shop").gives("unchanged")
		w.label(first).gives("unchanged")
	})

	pull := w.theFix()
	w.contains("the body", pull.Body, "Job migrate", "ConfigMap config", w.repo.URL()+"/blob/"+w.repo.Head("main")+"/shop/job.yaml#L",
		"**Inferred**", "```mermaid", "**Changes:** `shop`", "**Checked at", "**Not checked:**", "argocd app terminate-op shop", "For #1, #2.")
	if regexp.MustCompile(`(?i)(close[sd]?|fix(e[sd])?|resolve[sd]?):? +#\d`).MatchString(pull.Body) {
		t.Errorf("the body would close its issue:\n%s", pull.Body)
	}
	w.theComment(first.number, "#3 has a fix")
	w.theComment(second.number, "#3 has a fix")
	w.contains("the summary", job.summary(), "#3 has a fix")
	w.contains("the report", job.read(job.output("report-file")), `"rule": "hook-deadlock"`)
	if job.output("pull-request-number") != "3" || job.output("pull-request-url") != w.repo.URL()+"/pull/3" || job.output("findings") != "1" {
		t.Errorf("outputs:\n%s", job.read(job.temp+"/output"))
	}
}

func TestConcurrentRunsGiveOneDraftAndOneComment(t *testing.T) {
	w := newWorld(t)
	issue := w.alertIssue("shop")
	jobs := []*job{w.label(issue), w.label(issue), w.label(issue), w.dispatch("shop")}
	for _, job := range jobs {
		job.start()
	}
	for _, job := range jobs {
		job.ends(0)
	}
	w.theFix()
	w.theComment(issue.number)
}

func TestAnAlertForTheParentFindsTheSamePullRequest(t *testing.T) {
	root := strings.NewReplacer("path: root", "path: apps").Replace(app("root", "")["apps/root.yaml"])
	gate := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm, namespace: argocd}\n"
	w := newWorld(t, app("shop", deadlockedHook), files{"root.yaml": root, "apps/cm.yaml": gate, ".syncmend.yaml": "argocd: {applicationHealthCheck: synced}\n",
		"apps/late.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: late, annotations: {argocd.argoproj.io/sync-wave: '1'}}\n"})
	w.dispatch("root").gives("opened")
	w.dispatch("shop").gives("unchanged")
	w.theFix()
}

func TestAMovingBaseIsFollowedOnlyIntoAConflict(t *testing.T) {
	w := newWorld(t)
	w.dispatch("shop").gives("opened")
	w.repo.Commit("main", files{"README.md": "hello", "shop/job.yaml": strings.Replace(deadlockedHook, "migrate:1", "migrate:2", 1)})
	w.writesNothing(func() { w.push().gives("unchanged") })

	w.conflict()
	if w.repo.MergeCommit("main", w.pulls(1)[0].Head) != "" {
		t.Fatal("the test made no conflict")
	}
	w.push().gives("updated")
	w.contains("the body", w.theFix().Body, w.repo.Head("main"))
}

func TestOnceAPersonHasPushedItOnlyComments(t *testing.T) {
	w := newWorld(t)
	w.dispatch("shop").gives("opened")
	before := w.theFix()
	theirs := w.repo.Commit(before.Head, files{"notes.txt": "mine"})
	w.writesNothing(func() { w.dispatch("shop").gives("taken-over") })

	w.conflict()
	w.push().gives("taken-over")
	comment := w.theComment(before.Number, "```diff", "# changed")
	w.cure()
	w.push().gives("taken-over")
	if w.theComment(before.Number, "no longer finds").ID != comment.ID || w.pulls(1)[0] != before || w.repo.Head(before.Head) != theirs {
		t.Errorf("it changed more than its comment: %+v", w.pulls(1)[0])
	}
}

func TestClosedMeansNoUntilAPersonReopens(t *testing.T) {
	w := newWorld(t)
	w.dispatch("shop").gives("opened")
	w.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = true })
	w.repo.Git("branch", "-m", w.pulls(1)[0].Head, "deleted")
	w.conflict()
	w.writesNothing(func() { w.dispatch("shop").gives("declined", "Reopen") })

	w.repo.Git("branch", "-m", "deleted", w.pulls(1)[0].Head)
	w.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = false })
	w.dispatch("shop").gives("updated")
	w.theFix()
}

func TestAFaultThatReturnsAfterAMergeGetsANewPullRequest(t *testing.T) {
	w := newWorld(t)
	w.dispatch("shop").gives("opened")
	w.repo.Merge(1)
	w.writesNothing(func() { w.dispatch("shop").gives("advised") })
	w.repo.Commit("main", app("shop", deadlockedHook))
	w.dispatch("shop").gives("opened")
	w.dispatch("shop").gives("unchanged")
	w.pulls(2)
}

func TestAFaultThatIsGoneClosesItsPullRequestWithANote(t *testing.T) {
	for name, trigger := range map[string]func(*world) *job{
		"a push":   func(w *world) *job { return w.push() },
		"an alert": func(w *world) *job { return w.dispatch("shop") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.dispatch("shop").gives("opened")
			w.cure()
			trigger(w).gives("closed")
			if w.theComment(1, "no longer finds this fault"); !w.pulls(1)[0].Closed {
				t.Error("it is still open")
			}
			w.repo.Commit("main", app("shop", deadlockedHook))
			w.dispatch("shop").gives("opened")
		})
	}
}

func TestAnAppThatNoLongerRendersKeepsItsPullRequest(t *testing.T) {
	for _, file := range []string{"shop/job.yaml", "apps/shop.yaml"} {
		t.Run(file, func(t *testing.T) {
			w := newWorld(t, app("shop", deadlockedHook), app("blog", hook))
			w.dispatch("shop").gives("opened")
			w.repo.Commit("main", files{file: w.repo.File("main", file) + "oops: [\n"})
			w.writesNothing(func() { w.push().gives("unchanged", "stays open") })
		})
	}
}

func TestAFaultThatOnlyAnErrorTextShowsSurvivesAPush(t *testing.T) {
	content := app("shop", hook)
	content["apps/shop.yaml"] = strings.Replace(content["apps/shop.yaml"], ", syncOptions: [CreateNamespace=true]", "", 1)
	w := newWorld(t, content)
	w.event("workflow_dispatch", object{"inputs": object{"app": "shop", "evidence": `namespaces "shop" not found`}}).gives("opened")
	w.contains("the body", w.theFix().Body, "**Observed:**")
	w.repo.Commit("main", files{"README.md": "hello"})
	w.writesNothing(func() { w.push().gives("unchanged", "up to date") })
}

func TestOpenPullRequestsAreCapped(t *testing.T) {
	var apps []files
	for i := range 7 {
		apps = append(apps, app(fmt.Sprint("app", i), deadlockedHook))
	}
	w := newWorld(t, apps...)
	w.github.PageSize = 2
	w.event("workflow_dispatch", object{}).gives("opened", "bot.maxOpenPRs")
	w.pulls(5)

	issue := w.alertIssue("app6")
	w.label(issue).gives("capped")
	w.theComment(issue.number, "the limit", "```diff")
	w.repo.Commit("main", files{".syncmend.yaml": "bot: {maxOpenPRs: 6}\n"})
	w.label(issue).gives("opened")
	w.theComment(issue.number, "has a fix")
	w.dispatch("app5", "INPUT_MAX-OPEN-PRS=7").gives("opened")
}

func TestWithNoPatchThereIsOneCommentEditedInPlace(t *testing.T) {
	w := newWorld(t, app("shop", hook))
	issue := w.alertIssue("shop")
	w.label(issue).gives("advised")
	first := w.theComment(issue.number, "would settle it", "argocd app get shop")
	w.repo.Commit("main", files{"README.md": "hello"})
	w.writesNothing(func() { w.label(issue).gives("advised") })

	issue.body = "```json\n" + `[{"type": "ComparisonError", "message": "authentication required"}]` + "\n```"
	w.label(issue).gives("advised")
	if second := w.theComment(issue.number, "not-ordering", "**Advice:**", "credential"); second.ID != first.ID || strings.Contains(second.Body, "would settle it") {
		t.Errorf("the comment became %+v", second)
	}
	w.pulls(0)
}

func TestAnUnknownAppGetsTheNearestNames(t *testing.T) {
	w := newWorld(t)
	issue := w.alertIssue("shops")
	w.label(issue).gives("nothing")
	w.theComment(issue.number, "shops", "nearest names are: shop")
	w.pulls(0)
}

func TestADryRunChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.writesNothing(func() {
		w.contains("the summary", w.label(w.alertIssue("shop"), "INPUT_DRY_RUN=true").gives("planned").summary(), "Dry run", "```diff")
	})
	w.dispatch("shop").gives("opened")
	w.conflict()
	w.writesNothing(func() { w.push("INPUT_DRY_RUN=true").gives("planned", "updated") })
	w.cure()
	w.writesNothing(func() { w.push("INPUT_DRY_RUN=true").gives("planned", "closed") })
}

func inFolder(folder string, content files) files {
	moved := files{}
	for name, text := range content {
		moved[folder+"/"+name] = text
	}
	return moved
}

func TestAFolderOnEnterpriseServer(t *testing.T) {
	w := newWorld(t, inFolder("deploy", app("shop", deadlockedHook)))
	w.dispatch("shop", "INPUT_PATH=deploy", "GITHUB_API_URL="+w.github.URL+githubtest.EnterprisePath).gives("opened")
	pull := w.theFix()
	w.contains("the body", pull.Body, "/deploy/shop/job.yaml#L")
	w.contains("the commit", w.repo.Git("diff", "--name-only", "main", pull.Head), "deploy/shop/")
}
