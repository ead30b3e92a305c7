package server_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/webhook"
)

func TestRefusesToStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	for setting, want := range map[string]string{
		"SYNCMEND_APP_ID=":                                      "without SYNCMEND_APP_ID",
		"SYNCMEND_APP_ID=my-app":                                "SYNCMEND_APP_ID must be a whole number",
		"SYNCMEND_WEBHOOK_SECRET= ":                             "without SYNCMEND_WEBHOOK_SECRET",
		"SYNCMEND_ALERT_TOKEN=":                                 "without SYNCMEND_ALERT_TOKEN",
		"SYNCMEND_PRIVATE_KEY_FILE=":                            "without SYNCMEND_PRIVATE_KEY_FILE",
		"SYNCMEND_PRIVATE_KEY_FILE=" + string(w.app.PrivateKey): "can't read the file",
		"SYNCMEND_PRIVATE_KEY_FILE=" + w.database:               "not an unencrypted RSA key",
		"SYNCMEND_DATABASE=" + w.dir:                            "can't open the database",
		"SYNCMEND_GRACE=-1m":                                    "negative",
		"SYNCMEND_ALLOW_NETWORK=intranet":                       `"intranet" is neither`,
		"SYNCMEND_APP_REPO=shop=gitops":                         "owner/name",
		"SYNCMEND_POLL=1m":                                      "need a live source",
		"GITHUB_API_URL=github":                                 "API address",
	} {
		command := exec.CommandContext(t.Context(), w.binary, "serve", "--listen=127.0.0.1:0")
		command.Env = append(slices.Clone(w.env), setting)
		out, _ := command.CombinedOutput()
		if command.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) || strings.Contains(string(out), "BEGIN") {
			t.Errorf("%.40s: got %s %q, want %q", setting, command.ProcessState, out, want)
		}
	}
}

func signed(secret, event, body string) []string {
	return []string{"X-GitHub-Event", event, "X-GitHub-Delivery", "the-same-id", "X-Hub-Signature-256", githubtest.Sign(secret, []byte(body))}
}

func TestBadRequestsLeaveNothing(t *testing.T) {
	w, repo := served(t)
	good, alerts := string(encode(dispatch(repo, "shop"))), string(alertPost("firing", "1", "shop"))
	huge := strings.Repeat(" ", webhook.MaxBody+1)
	token := []string{"Authorization", "Bearer " + alertToken}
	before := len(w.jobs(queue.Filter{Background: true}))
	check := func(name, path string, body io.Reader, want int, headers ...string) {
		if status, answer := send(http.MethodPost, w.url(path), body, headers...); status != want {
			t.Errorf("%s: got %d %s, want %d", name, status, answer, want)
		}
	}
	event := func(name, event, body string, want int) {
		check(name, webhook.GitHubPath, strings.NewReader(body), want, signed(githubtest.AppWebhookSecret, event, body)...)
	}
	for name, headers := range map[string][]string{
		"no signature":    {"X-GitHub-Event", "repository_dispatch"},
		"another secret":  signed("wrong", "repository_dispatch", good),
		"an empty secret": signed("", "repository_dispatch", good),
		"another body":    signed(githubtest.AppWebhookSecret, "repository_dispatch", good+" "),
		"SHA-1":           {"X-Hub-Signature", "sha1=00", "X-Hub-Signature-256", "sha1=00"},
		"the alert token": token,
	} {
		check(name, webhook.GitHubPath, strings.NewReader(good), http.StatusUnauthorized, headers...)
	}
	for _, credentials := range []string{"", "Bearer ", "Bearer wrong", "Basic Og==", "Bearer " + githubtest.AppWebhookSecret} {
		check(credentials, webhook.AlertsPath, strings.NewReader(alerts), http.StatusUnauthorized, "Authorization", credentials)
	}
	event("too large", "push", huge, http.StatusRequestEntityTooLarge)
	check("too large, in chunks", webhook.AlertsPath, io.MultiReader(strings.NewReader(huge)), http.StatusRequestEntityTooLarge, token...)
	for _, body := range []string{"", good[:40], "payload=%7B%7D", strings.Repeat("[", 100_000)} {
		event("malformed", "issues", body, http.StatusBadRequest)
		check("malformed", webhook.AlertsPath, strings.NewReader(body), http.StatusBadRequest, token...)
	}
	event("a field of the wrong type", "issues", `{"action": "labeled", "issue": 7}`, http.StatusBadRequest)
	event("no installation", "push", `{"repository": {"id": 1}}`, http.StatusBadRequest)
	event("ping", "ping", `{"zen": "hello"}`, http.StatusOK)
	event("an unknown event", "weather", `{"ref": 7}`, http.StatusOK)
	event("another branch", "push", string(encode(repo.Event(maintainer, object{"ref": "refs/heads/feature"}))), http.StatusOK)
	event("another's dispatch", "repository_dispatch", strings.Replace(good, "argo-out-of-sync", "deploy", 1), http.StatusOK)
	check("no app", webhook.AlertsPath, strings.NewReader(`{"alerts": [{"labels": {"alertname": "Watchdog"}}]}`), http.StatusOK, token...)
	if after := len(w.jobs(queue.Filter{Background: true})); after != before {
		t.Fatalf("jobs were stored:\n%s", w.run("jobs", "--all"))
	}

	event("a good delivery with the id of all those", "repository_dispatch", good, http.StatusAccepted)
	w.expect("opened", "")
	event("its repeat", "repository_dispatch", good, http.StatusAccepted)
	if jobs := w.jobs(queue.Filter{}); len(jobs) != 1 {
		t.Fatalf("a repeat made a job: %+v", jobs)
	}
}

func TestTwoSecretsDuringARotation(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	w.env = append(w.env, "SYNCMEND_PREVIOUS_WEBHOOK_SECRET=old-secret\n", "SYNCMEND_PREVIOUS_ALERT_TOKEN=old-token")
	server := w.serve()
	for _, pair := range [][2]string{{"old-secret", "old-token"}, {githubtest.AppWebhookSecret, alertToken}} {
		event, _ := send(http.MethodPost, server.url(webhook.GitHubPath), strings.NewReader("{}"), signed(pair[0], "ping", "{}")...)
		alert, _ := send(http.MethodPost, server.url(webhook.AlertsPath), strings.NewReader("{}"), "Authorization", "Bearer "+pair[1])
		if event != http.StatusOK || alert != http.StatusOK {
			t.Errorf("%v: got %d and %d", pair, event, alert)
		}
	}
	// The log of this job is searched for the token when the test ends.
	server.alert("firing", alertToken)
	w.expect("unknown-app", "")
}

func TestSlowClientsHoldUpNobody(t *testing.T) {
	w, _ := served(t)
	var first net.Conn
	for i := range 100 {
		client, err := net.Dial("tcp", w.address)
		testtool.Must(t, err)
		defer client.Close()
		fmt.Fprintf(client, "POST %s HTTP/1.1\r\nHost: test\r\n", webhook.GitHubPath)
		if i == 0 {
			first = client
			continue
		}
		fmt.Fprintf(client, "X-Hub-Signature-256: sha256=00\r\nContent-Length: %d\r\n\r\n{", webhook.MaxBody)
	}
	w.alert("firing", "shop")
	w.expect("opened", "")
	_, _ = io.ReadAll(first) // returns only if the server hangs up
}

func TestFailingDatabaseGives503AndRecovers(t *testing.T) {
	t.Parallel()
	postgres := dbtest.StartPostgres(t)
	w := newWorld(t, postgres.NewDatabase(t))
	repo := w.install("acme/gitops", example(t))
	server := w.serve()
	w.settle()

	postgres.Stop(t)
	alert, _ := server.postAlerts("", alertPost("firing", "1", "shop"))
	_, event := w.app.Deliver("push", pushed(repo))
	ready, _ := server.get("/readyz")
	alive, _ := server.get("/healthz")
	if got := fmt.Sprint(alert, event, ready, alive); got != "503 503 503 200" {
		t.Fatalf("alert, event, readiness and health got %s", got)
	}

	postgres.Start(t)
	await(t, "the alert is taken", func() bool {
		status, _ := server.postAlerts("", alertPost("firing", "1", "shop"))
		return status == http.StatusAccepted
	})
	await(t, "the pull request is open", func() bool { return len(repo.Pulls()) == 1 })
}

func TestBadReposCostOnlyTheirOwnJobs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	files := stuckApps(t, "huge")
	files["dump.sql"] = strings.Repeat("x", 2<<20)
	huge := w.install("acme/huge", files)
	misconfigured := w.install("acme/misconfigured", map[string]string{".syncmend.yaml": "level: [\n"})
	good := w.install("acme/gitops", example(t))
	server := w.serve("--max-repo-size=1")

	w.deliver("repository_dispatch", dispatch(huge, "huge"))
	server.alert("firing", "shop")
	w.deliver("repository_dispatch", dispatch(misconfigured, "any"))
	w.settle()
	expectPulls(t, good, 1)
	for repo, want := range map[string]string{"acme/huge": "the limit of 1 MiB", "acme/misconfigured": ".syncmend.yaml:"} {
		failed := w.jobs(queue.Filter{Repo: repo, State: queue.Failed})
		if len(failed) != 2 || failed[0].Attempts != 1 || !strings.Contains(failed[0].Reason, want) {
			t.Errorf("%s: want its index and its dispatch to fail at once with %q, got:\n%s", repo, want, w.run("jobs", "--all"))
		}
	}
}

func TestRepoThatKeepsFailingHoldsUpNoAlert(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	w.install("acme/flaky", example(t))
	good := w.install("acme/gitops", example(t))
	w.github.Intercept(func(call githubtest.Call) githubtest.Fault {
		if strings.HasPrefix(call.Path, "/repos/acme/flaky/") {
			return githubtest.Fault{Status: http.StatusUnauthorized}
		}
		return githubtest.Fault{}
	})
	w.serve().alert("firing", "shop")
	await(t, "the pull request is open", func() bool { return len(good.Pulls()) == 1 })
}
