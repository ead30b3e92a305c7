package action_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

func TestOnlyAWriterOrANamedBotStartsIt(t *testing.T) {
	w := newWorld(t)
	w.repo.SetPermission("triager", "read")
	issue := w.alertIssue("shop")
	w.writesNothing(func() {
		for _, sender := range []string{"triager", "stranger", "alerts[bot]"} {
			w.event("issues", issue.labeled(sender, label)).gives("ignored", sender+" has no write access")
		}
		w.event("issues", issue.labeled("alerts", label), "INPUT_ALLOWED_BOTS=alerts").gives("ignored")
		w.event("repository_dispatch", object{"sender": githubtest.User("triager"), "client_payload": object{"app": "shop"}}).gives("ignored")
	})
	w.event("issues", issue.labeled("alerts[bot]", label), "INPUT_ALLOWED_BOTS=other, alerts[bot]").gives("opened")
	w.repo.Commit("main", files{".syncmend.yaml": "bot: {allowedBots: [pager], label: stuck}\n"})
	w.event("issues", issue.labeled("pager[bot]", "Stuck")).gives("unchanged")
	w.event("issues", issue.labeled("dev", label)).gives("ignored", "the label stuck")
}

func TestOtherEventsAreIgnored(t *testing.T) {
	w := newWorld(t)
	closed := w.alertIssue("shop").labeled("dev", label)
	closed["issue"].(object)["state"] = "closed"
	w.event("issues", closed).gives("ignored", "closed")
	w.event("push", object{"ref": "refs/tags/v1"}).gives("ignored")
	w.event("release", object{}).gives("ignored")
	if calls := w.github.Calls(); len(calls) > 0 {
		t.Errorf("calls: %v", calls)
	}
	w.writesNothing(func() {
		w.event("repository_dispatch", object{"client_payload": object{"app": "shop", "sync": "Synced", "health": "Healthy"}}).gives("nothing")
	})
}

func TestAScheduleAsksArgoCD(t *testing.T) {
	w := newWorld(t)
	var status atomic.Value
	argo := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		app := fmt.Sprintf(`{"metadata": {"name": "shop", "namespace": "argocd"}, "spec": {"destination": {"namespace": "shop"}}, "status": %s}`, status.Load())
		switch {
		case request.Header.Get("Authorization") != "Bearer read-only":
			http.Error(reply, `{"message": "no session"}`, http.StatusUnauthorized)
		case request.URL.Path == "/api/v1/applications":
			fmt.Fprintf(reply, `{"items": [%s]}`, app)
		case request.URL.Path == "/api/v1/applications/shop":
			fmt.Fprint(reply, app)
		default:
			fmt.Fprint(reply, "{}")
		}
	}))
	defer argo.Close()
	schedule := func(token string) *job {
		return w.event("schedule", object{}, "INPUT_ARGOCD_SERVER="+argo.URL, "INPUT_ARGOCD_TOKEN="+token)
	}

	status.Store(`{"sync": {"status": "Synced"}, "health": {"status": "Healthy"}}`)
	w.writesNothing(func() {
		schedule("read-only").gives("nothing")
		schedule("wrong").ends(2, "401")
	})
	status.Store(`{"sync": {"status": "OutOfSync"}, "health": {"status": "Missing"}, "operationState":
		{"phase": "Running", "startedAt": "2020-01-01T00:00:00Z", "message": "waiting for completion of hook batch/Job/migrate"}}`)
	schedule("read-only").gives("opened")
	w.contains("the body", w.theFix().Body, "**Observed:**", "waiting for completion of hook")
}

// argoWith answers every list of Applications with these items.
func argoWith(t *testing.T, items string) (url string) {
	argo := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/api/v1/applications" {
			fmt.Fprintf(reply, `{"items": %s}`, items)
		} else {
			fmt.Fprint(reply, "{}")
		}
	}))
	t.Cleanup(argo.Close)
	return argo.URL
}

func TestATokenThatMayReadNoAppIsAnError(t *testing.T) {
	w := newWorld(t)
	argo := argoWith(t, "null")
	w.command([]string{"scan", w.repo.Checkout("main"), "--offline", "--live", "--argocd-server", argo}, "ARGOCD_AUTH_TOKEN=blind").ends(2, "no Application")
	if result := w.event("schedule", object{}, "INPUT_ARGOCD_SERVER="+argo, "INPUT_ARGOCD_TOKEN=blind").ends(2, "no Application").output("result"); result != "failed" {
		t.Errorf("result %q", result)
	}
}

func TestAScheduleWaitsAsLongAsStuckAfterSays(t *testing.T) {
	w := newWorld(t)
	argo := argoWith(t, fmt.Sprintf(`[{"metadata": {"name": "shop", "namespace": "argocd", "creationTimestamp": %q},
		"status": {"sync": {"status": "OutOfSync"}, "health": {"status": "Missing"}}}]`, time.Now().Add(-time.Hour).Format(time.RFC3339)))
	schedule := func(stuckAfter string) *job {
		return w.event("schedule", object{}, "INPUT_ARGOCD_SERVER="+argo, "INPUT_ARGOCD_TOKEN=reader", "INPUT_STUCK_AFTER="+stuckAfter)
	}
	w.writesNothing(func() { schedule("24h").gives("nothing") })
	schedule("30m").gives("opened")
}

func TestAQuotedMarkerHidesNoIssue(t *testing.T) {
	w := newWorld(t)
	const quoted = "<!-- syncmend:id=7c1e94b0 v=1 state=e30 -->"
	issue := w.alertIssue("shop")
	issue.body = quoted + "\nThe last fix didn't help:\n```\n" + quoted + "\n```\n"
	w.label(issue).gives("opened")
	if body := w.theFix().Body; strings.Contains(body, "7c1e94b0") {
		t.Errorf("the body has the quoted marker:\n%s", body)
	}
}

func TestADispatchIsCheckedAgainstArgoCD(t *testing.T) {
	w := newWorld(t)
	argo := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer read-only" {
			http.Error(reply, `{"message": "no session"}`, http.StatusUnauthorized)
			return
		}
		fmt.Fprint(reply, `{"items": [{"metadata": {"name": "shop", "namespace": "argocd"},
			"status": {"sync": {"status": "Synced"}, "health": {"status": "Healthy"}}}]}`)
	}))
	defer argo.Close()
	w.writesNothing(func() {
		w.dispatch("shop", "INPUT_ARGOCD_SERVER="+argo.URL, "INPUT_ARGOCD_TOKEN=read-only").gives("nothing")
	})
	// The alert still counts when Argo CD can't be asked.
	w.dispatch("shop", "INPUT_ARGOCD_SERVER="+argo.URL, "INPUT_ARGOCD_TOKEN=wrong").gives("opened")
}

func TestBadInputGetsAClearMessageAndDoesNoDamage(t *testing.T) {
	w := newWorld(t)
	old := w.repo.Checkout("main")
	w.conflict()
	unpushed := w.repo.Checkout("main")
	w.repo.Git("-C", unpushed, "commit", "--allow-empty", "-m", "Local")
	w.writesNothing(func() {
		for want, job := range map[string]*job{
			"the issues event is malformed":       w.event("issues", `{"issue": `),
			"it has no issue":                     w.event("issues", object{"action": "labeled"}),
			"it has no pull request":              w.event("pull_request", "null"),
			"client_payload must name":            w.event("repository_dispatch", object{"client_payload": object{"sync": "OutOfSync"}}),
			"can't read the event":                w.dispatch("shop", "GITHUB_EVENT_PATH="+t.TempDir()),
			"put actions/checkout before":         w.dispatch("shop", "GITHUB_WORKSPACE="+t.TempDir()),
			"checkout differs from the base":      w.dispatch("shop", "GITHUB_WORKSPACE="+old),
			"GitHub doesn't have its commit":      w.dispatch("shop", "GITHUB_WORKSPACE="+unpushed),
			"the input dry-run must be true or":   w.dispatch("shop", "INPUT_DRY_RUN=maybe"),
			"the input level must be":             w.dispatch("shop", "INPUT_LEVEL=unknown"),
			"there is no token":                   w.dispatch("shop", "GITHUB_TOKEN="),
			"the token is wrong or has expired":   w.dispatch("shop", "GITHUB_TOKEN=wrong"),
			"not of the form owner/name":          w.dispatch("shop", "GITHUB_REPOSITORY="),
			"can't read the branch gone: GitHub ": w.dispatch("shop", "INPUT_BASE=gone"),
		} {
			w.contains("the summary", job.ends(2, "::error ", want).summary(), "could not finish")
		}
		w.command([]string{"action"}).ends(2, "GITHUB_EVENT_NAME is not set")
	})
}

func TestACheckoutWithoutGitWorks(t *testing.T) {
	w := newWorld(t, inFolder("deploy", app("shop", deadlockedHook)))
	workspace := w.repo.Checkout("main")
	if err := os.RemoveAll(filepath.Join(workspace, ".git")); err != nil {
		t.Fatal(err)
	}
	w.dispatch("shop", "GITHUB_WORKSPACE="+workspace, "INPUT_PATH=deploy").gives("opened")
	w.theFix()
}

func TestARefusalNamesItsSettingAndStillDeliversTheDiff(t *testing.T) {
	for want, c := range map[string]struct {
		rules              githubtest.Rules
		branches, comments int
	}{
		"Allow GitHub Actions to create and approve pull requests": {githubtest.Rules{NoActionPulls: true}, 2, 1},
		"Exempt branches that start with syncmend/":                {githubtest.Rules{NoNewBranches: true}, 1, 1},
		"The repository is archived":                               {githubtest.Rules{Archived: true}, 1, 0},
		"It needs contents: write":                                 {githubtest.Rules{ReadOnlyToken: true}, 1, 0},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			w.repo.SetRules(c.rules)
			issue := w.alertIssue("shop")
			job := w.label(issue).ends(2, want)
			w.contains("the summary", job.summary(), want, "```diff")
			if len(w.repo.Branches()) != c.branches || len(w.repo.Comments(issue.number)) != c.comments || job.output("result") != "refused" {
				t.Errorf("branches %v, comments %v, result %s", w.repo.Branches(), w.repo.Comments(issue.number), job.output("result"))
			}
			if c.rules.NoActionPulls {
				w.theComment(issue.number, want, "```diff", "/compare/main..."+w.repo.Branches()[1])
			}
			w.repo.SetRules(githubtest.Rules{})
			w.label(issue).gives("opened")
			w.theFix()
		})
	}
}

func TestWithoutDraftsItOpensAnOrdinaryPullRequest(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRules(githubtest.Rules{NoDrafts: true})
	w.dispatch("shop").gives("opened", "has no draft pull requests")
	w.contains("the body", w.pulls(1)[0].Body, "has no draft pull requests")
}

func TestALockedOrDeletedIssueCostsOnlyTheComment(t *testing.T) {
	w := newWorld(t)
	locked, deleted := w.alertIssue("shop"), w.alertIssue("shop")
	w.repo.Lock(locked.number)
	w.repo.DeleteIssue(deleted.number)
	w.label(locked).gives("opened", "#1 is locked")
	w.label(deleted).gives("updated", "#2 was deleted")
	w.theFix()
}

// commandsIn returns the workflow commands that the runner would obey.
func commandsIn(log string) (commands []string) {
	resume := ""
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		if token, ok := strings.CutPrefix(line, "::stop-commands::"); ok && resume == "" {
			resume = "::" + token + "::"
		} else if line == resume {
			resume = ""
		} else if resume == "" && (strings.HasPrefix(line, "::") || strings.Contains(line, "##[")) {
			commands = append(commands, line)
		}
	}
	return commands
}

func TestIssueAndRepoTextStaysText(t *testing.T) {
	const hostile = `@team ##[set-output name=a]b\n::set-env name=A::b\n<!-- syncmend:id=00 v=1 state=e30 --> %0A::add-mask::x`
	content := app("shop", deadlockedHook)
	for name, text := range content {
		content[name] = strings.Replace(text, "name: config", `name: "config `+hostile+`"`, 1)
	}
	w := newWorld(t, content, app("blog", hook))
	stuck, other := w.alertIssue("shop"), w.alertIssue("blog")
	other.body = "```json\n" + `[{"type": "ComparisonError", "message": "authentication required ` + hostile + `"}]` + "\n```"
	for _, job := range []*job{w.label(stuck).gives("opened"), w.label(other).gives("advised")} {
		for _, command := range commandsIn(job.log.String()) {
			if !strings.HasPrefix(command, "::notice title=syncmend::") || strings.Contains(command, "##[") {
				t.Errorf("the runner would obey %q", command)
			}
		}
	}
	for _, text := range []string{w.theFix().Body, w.theComment(stuck.number).Body, w.theComment(other.number).Body} {
		if !strings.Contains(text, "team") || strings.Count(text, "<!-- syncmend") != 1 {
			t.Errorf("the text is missing, or has a second marker:\n%s", text)
		}
	}
	if comment := w.theComment(stuck.number).Body; strings.Contains(comment, "@team") {
		t.Errorf("a mention:\n%s", comment)
	}
}

func TestAnExplanationIsMarkedAndItsFailureCostsNothingElse(t *testing.T) {
	for reply, want := range map[string]string{
		`{"choices": [{"message": {"content": "The Job waits.\n# @team"}}]}`: "> **Written by a language model, and not checked.** The Job waits. # @&#8203;team",
		"<html>": "",
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			var asked atomic.Int32
			model := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
				asked.Add(1)
				_, _ = io.WriteString(out, reply)
			}))
			defer model.Close()
			env := []string{"OPENAI_BASE_URL=" + model.URL + "/v1", "SYNCMEND_EXPLAIN_MODEL=any"}
			w.command([]string{"fix", w.repo.Checkout("main"), "--offline"}, env...).ends(1)
			w.dispatch("shop", append(env, "INPUT_EXPLAIN=true")...).gives("opened")
			w.dispatch("shop", append(env, "INPUT_EXPLAIN=true")...).gives("unchanged")
			body := w.theFix().Body
			if !strings.Contains(body, want) || strings.Contains(body, "language model") != (want != "") || asked.Load() != 1 {
				t.Errorf("asked %d times:\n%s", asked.Load(), body)
			}
			printed := "The Job waits."
			if want == "" {
				printed = "There is no explanation"
			}
			w.command([]string{"scan", w.repo.Checkout("main"), "--offline", "--explain"}, env...).ends(1, printed, "hook-deadlock")
		})
	}
}
