package action_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

func (w *world) comment(number int, author, body string) *job {
	thread := object{"number": number}
	for _, pull := range w.repo.Pulls() {
		if pull.Number == number {
			thread["pull_request"] = object{}
		}
	}
	return w.event("issue_comment", object{
		"action": "created", "sender": githubtest.User(author), "issue": thread,
		"comment": object{"id": w.repo.AddComment(number, author, body), "body": body},
	})
}

func (w *world) lastComment(number int, texts ...string) {
	w.Helper()
	comments := w.repo.Comments(number)
	w.contains("the last comment", comments[len(comments)-1].Body, texts...)
}

func TestACommandNeedsAPersonWithWriteAccess(t *testing.T) {
	w := newWorld(t)
	issue := w.alertIssue("shop").number
	w.writesNothing(func() {
		w.comment(issue, "stranger", "/syncmend retry").gives("ignored")
		w.comment(issue, "other[bot]", "/syncmend retry").gives("ignored")
		w.comment(issue, "dev", "> /syncmend retry").gives("ignored")
	})
	w.comment(issue, "dev", "/syncmend dance").gives("answered")
	w.lastComment(issue, "`/syncmend retry`", "`/syncmend fix`")
	w.comment(issue, "dev", "Once more:\r\n/syncmend retry\r\n").gives("opened")
	if comments := w.repo.Comments(issue); comments[5].Reaction == "" || comments[0].Reaction != "" {
		t.Errorf("the reactions are wrong: %+v", comments)
	}
	pull := w.theFix().Number
	w.conflict()
	w.comment(pull, "dev", "/syncmend retry").gives("updated")
	w.lastComment(pull, "diagnosed `shop` again")
}

func TestFixOffersAPatchOutsideTheHunksAsAPullRequestIntoTheBranch(t *testing.T) {
	w := newWorld(t, app("shop", hook))
	w.propose(files{"shop/job.yaml": deadlockedHook})
	theirs := w.repo.Head("feature")
	w.comment(1, "dev", "/syncmend fix").gives("opened")
	w.lastComment(1, "#2 has a fix")
	if fix := w.pulls(2)[1]; fix.Base != "feature" || w.repo.Head("feature") != theirs || len(w.repo.Reviews(1)) > 0 {
		t.Fatalf("%+v, reviews %v", fix, w.repo.Reviews(1))
	}
	w.repo.Merge(2)
	w.comment(1, "dev", "/syncmend fix").gives("answered")
	w.lastComment(1, "nothing to fix")

	w.repo.Commit("theirs", files{"shop/job.yaml": deadlockedHook})
	fromFork := w.repo.AddPull(githubtest.Pull{Head: "theirs", Base: "main", Author: "stranger", Fork: "stranger/gitops"})
	w.comment(fromFork, "dev", "/syncmend fix").gives("diff-only")
	w.lastComment(fromFork, "into a fork", "```diff")
}

func TestClosingOurPullRequestOpensTheOneThatWaited(t *testing.T) {
	w := newWorld(t, app("shop", deadlockedHook), app("blog", deadlockedHook), files{".syncmend.yaml": "bot: {maxOpenPRs: 1}\n"})
	w.dispatch("shop").gives("opened")
	w.dispatch("blog").gives("capped")
	w.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = true })
	side := object{"ref": w.pulls(1)[0].Head, "sha": "abc", "repo": w.repo.Describe()}
	w.event("pull_request", object{"action": "closed", "pull_request": object{"number": 1, "head": side, "base": side}},
		"GITHUB_REF=refs/pull/1/merge", "GITHUB_WORKSPACE="+w.repo.Checkout(w.pulls(1)[0].Head)).gives("opened")
	w.contains("the title", w.pulls(2)[1].Title, "blog")
}

func TestAScheduleReportsTheRecoveryFromAnArgoCDWithItsOwnCertificate(t *testing.T) {
	w := newWorld(t, app("shop", deadlockedHook), files{".syncmend.yaml": "bot: {pullRequests: {labels: [gitops], prefix: 'fix:'}}\n"})
	issue := w.alertIssue("shop")
	w.label(issue).gives("opened")
	if pull := w.theFix(); !strings.HasPrefix(pull.Title, "fix: shop: ") || len(w.repo.Labels(2)) != 1 {
		t.Errorf("the settings were not used: %q, %v", pull.Title, w.repo.Labels(2))
	}
	w.repo.Merge(2)
	argo := httptest.NewTLSServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(reply, `{"items": [{"metadata": {"name": "shop"},
			"status": {"sync": {"status": "Synced", "revision": %q}, "health": {"status": "Healthy"}}}]}`, w.repo.Head("main"))
	}))
	defer argo.Close()
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: argo.Certificate().Raw}))
	schedule := func(ca string) *job {
		return w.event("schedule", object{}, "INPUT_ARGOCD_SERVER="+argo.URL, "INPUT_ARGOCD_TOKEN=reader", "INPUT_ARGOCD_CA="+ca)
	}
	schedule("").ends(2, "certificate")
	schedule(certificate).gives("recovered")
	if w.theComment(2, "has recovered"); !w.repo.IsClosed(issue.number) {
		t.Error("the issue is still open")
	}
	w.repo.Commit("main", files{"argocd.crt": certificate})
	w.writesNothing(func() { schedule("argocd.crt").gives("nothing") })
}

func TestACommandThatFailsIsAnswered(t *testing.T) {
	w := newWorld(t, app("shop", hook))
	w.propose(files{".syncmend.yaml": "levell: blocks\n"})
	w.comment(1, "dev", "/syncmend retry").ends(2, "levell")
	w.lastComment(1, "could not do that", "levell")
}
