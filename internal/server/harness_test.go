package server_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/webhook"
	"github.com/syncmend/syncmend/internal/source"
)

const (
	alertToken = "alert-token-of-the-test"
	maintainer = "maintainer"
	patience   = 5 * time.Minute
)

type object = githubtest.JSON

// world is a GitHub with the App, and a database, for any number of servers.
type world struct {
	t        testing.TB
	github   *githubtest.Server
	app      *githubtest.App
	database string
	binary   string
	dir      string
	env      []string
	queue    *queue.Queue
}

func newWorld(t testing.TB, database string) *world {
	w := &world{t: t, github: githubtest.New(t), database: database, binary: testtool.Binary(t), dir: t.TempDir()}
	w.github.Validate()
	w.app = w.github.AddApp()
	key := filepath.Join(w.dir, "key.pem")
	testtool.Must(t, os.WriteFile(key, w.app.PrivateKey, 0o600))
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "GITHUB_API_URL=" + w.github.URL, "SYNCMEND_DATABASE=" + database,
		fmt.Sprint("SYNCMEND_APP_ID=", githubtest.AppID), "SYNCMEND_PRIVATE_KEY_FILE=" + key,
		"SYNCMEND_WEBHOOK_SECRET=" + githubtest.AppWebhookSecret, "SYNCMEND_ALERT_TOKEN=" + alertToken,
		"SYNCMEND_WORK_DIR=" + w.dir, "SYNCMEND_OFFLINE=true", "SYNCMEND_DEBUG=true",
		"SYNCMEND_GRACE=0s", "SYNCMEND_RETRY_DELAY=50ms", "SYNCMEND_RESCUE_AFTER=4s",
	}
	var err error
	w.queue, err = queue.New(dbtest.Open(t, database), queue.Options{})
	testtool.Must(t, err)
	return w
}

// install makes a repo that the App is installed on. The files name it as https://github.com/example/gitops.git.
func (w *world) install(name string, files map[string]string) *githubtest.Repo {
	repo := w.github.AddRepo(name, naming(name, files))
	repo.SetPermission(maintainer, "write")
	w.app.Install(repo)
	return repo
}

func naming(repo string, files map[string]string) map[string]string {
	own := map[string]string{}
	for path, text := range files {
		own[path] = strings.ReplaceAll(text, "https://github.com/example/gitops", githubtest.WebURL+"/"+repo)
	}
	return own
}

// example is the repo under examples/, whose app "shop" is stuck.
func example(t testing.TB) map[string]string {
	tree, err := source.Open(filepath.Join(testtool.Root(t), "examples", "gitops"))
	testtool.Must(t, err)
	defer tree.Close()
	files := map[string]string{}
	for _, name := range tree.Files(".") {
		data, err := tree.ReadFile(name)
		testtool.Must(t, err)
		files[name] = string(data)
	}
	return files
}

// stuckApps is a repo with one copy of the example's stuck app, and so one fault, for each name.
func stuckApps(t testing.TB, names ...string) map[string]string {
	files := map[string]string{}
	for path, text := range example(t) {
		for _, name := range names {
			if path == "root.yaml" || strings.Contains(path, "shop") {
				files[strings.ReplaceAll(path, "shop", name)] = strings.ReplaceAll(text, "shop", name)
			}
		}
	}
	return files
}

// replica is one `syncmend serve`, which keeps its address and its log over restarts.
type replica struct {
	*world
	address, logFile string
	flags            []string
	process          *exec.Cmd
}

func (w *world) replica(flags ...string) *replica {
	r := &replica{world: w, address: dbtest.FreeAddress(w.t), logFile: filepath.Join(w.t.TempDir(), "log"), flags: flags}
	w.app.SetWebhook(r.url(webhook.GitHubPath))
	w.t.Cleanup(func() {
		r.kill()
		log := r.log()
		for _, secret := range []string{githubtest.AppWebhookSecret, alertToken, "ghs_", "eyJ", "archive-link-secret", "PRIVATE KEY"} {
			if strings.Contains(log, secret) {
				w.t.Errorf("the log holds %q", secret)
			}
		}
		if w.t.Failed() {
			w.t.Logf("the end of the log:\n%s", log[max(0, len(log)-6000):])
		}
	})
	return r
}

func (w *world) serve(flags ...string) *replica {
	r := w.replica(flags...)
	r.start()
	return r
}

func (r *replica) url(path string) string { return "http://" + r.address + path }

func (r *replica) log() string {
	data, _ := os.ReadFile(r.logFile)
	return string(data)
}

func (r *replica) start() {
	log, err := os.OpenFile(r.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	testtool.Must(r.t, err)
	defer log.Close()
	r.process = exec.Command(r.binary, append([]string{"serve", "--listen", r.address}, r.flags...)...)
	r.process.Env, r.process.Stdout, r.process.Stderr = r.env, log, log
	testtool.Must(r.t, r.process.Start())
	await(r.t, "the server is ready", func() bool {
		if log := r.log(); strings.HasPrefix(log, "syncmend:") {
			r.t.Fatal(log)
		}
		status, _ := r.get("/readyz")
		return status == http.StatusOK
	})
}

func (r *replica) kill() {
	if r.process != nil {
		_ = r.process.Process.Kill()
		_ = r.process.Wait()
	}
}

func (r *replica) stop() {
	testtool.Must(r.t, r.process.Process.Signal(syscall.SIGTERM))
	testtool.Must(r.t, r.process.Wait())
}

// send returns the status 0 if there was no answer.
func send(method, url string, body io.Reader, headers ...string) (status int, answer string) {
	request, err := http.NewRequest(method, url, body)
	if err != nil {
		return 0, err.Error()
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

func (r *replica) get(path string) (int, string) { return send(http.MethodGet, r.url(path), nil) }

func (r *replica) postAlerts(query string, body []byte) (int, string) {
	return send(http.MethodPost, r.url(webhook.AlertsPath+query), bytes.NewReader(body), "Authorization", "Bearer "+alertToken)
}

// alert posts an alert for each app, and expects them to be stored.
func (r *replica) alert(status string, apps ...string) string {
	r.t.Helper()
	code, answer := r.postAlerts("", alertPost(status, "1", apps...))
	if code != http.StatusAccepted {
		r.t.Fatalf("the alert got %d %s", code, answer)
	}
	return answer
}

// alertPost is as Alertmanager posts the common rules: with no repo.
func alertPost(status, series string, apps ...string) []byte {
	var alerts []object
	for _, app := range apps {
		alerts = append(alerts, object{"status": status, "fingerprint": series + app, "labels": alertLabels(app)})
	}
	return encode(object{"version": "4", "status": status, "alerts": alerts})
}

func alertLabels(app string) object {
	return object{
		"alertname": "ArgoCdAppOutOfSync", "name": app, "project": "default", "dest_server": "https://kubernetes.default.svc",
		"sync_status": "OutOfSync", "health_status": "Missing",
	}
}

func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

func issueTitle(app string) string { return "ArgoCD unhealthy: " + app + " (Missing/OutOfSync)" }

func labelled(repo *githubtest.Repo, sender string, issue int, app string) object {
	return repo.Event(sender, object{
		"action": "labeled", "label": object{"name": incident.DefaultLabel},
		"issue": object{"number": issue, "state": "open", "title": issueTitle(app), "body": nil},
	})
}

func dispatch(repo *githubtest.Repo, app string) object {
	return repo.Event(maintainer, object{
		"action": "argo-out-of-sync", "client_payload": object{"app": app, "sync": "OutOfSync", "health": "Missing"},
	})
}

func pushed(repo *githubtest.Repo) object {
	return repo.Event(maintainer, object{"ref": "refs/heads/main"})
}

// deliver sends an event, and expects it to be stored.
func (w *world) deliver(event string, payload object) {
	w.t.Helper()
	if _, status := w.app.Deliver(event, payload); status != http.StatusAccepted {
		w.t.Fatalf("the %s event got %d", event, status)
	}
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (w *world) jobs(filter queue.Filter) []queue.Job {
	w.t.Helper()
	filter.Limit = 100_000
	jobs, err := w.queue.List(w.t.Context(), filter)
	testtool.Must(w.t, err)
	return jobs
}

// settle waits until the server has done its first chores, and all else.
func (w *world) settle() {
	w.t.Helper()
	await(w.t, "the queue is empty", func() bool {
		began := len(w.jobs(queue.Filter{Background: true})) >= 2
		waiting, running, err := w.queue.Depth(w.t.Context())
		return began && err == nil && waiting+running == 0
	})
}

// expect settles, and checks the outcome of the newest job and a part of its reason.
func (w *world) expect(outcome, reason string) queue.Job {
	w.t.Helper()
	w.settle()
	jobs := w.jobs(queue.Filter{})
	if len(jobs) == 0 || jobs[0].Outcome != outcome || !strings.Contains(jobs[0].Reason, reason) {
		w.t.Fatalf("want the outcome %q with %q in its reason, got:\n%s", outcome, reason, w.run("jobs", "--all"))
	}
	return jobs[0]
}

// run runs a command that must succeed.
func (w *world) run(args ...string) string {
	w.t.Helper()
	command := exec.Command(w.binary, args...)
	command.Env = w.env
	out, err := command.CombinedOutput()
	if err != nil {
		w.t.Fatalf("syncmend %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func expectPulls(t testing.TB, repo *githubtest.Repo, want int) []githubtest.Pull {
	t.Helper()
	pulls := repo.Pulls()
	if len(pulls) != want {
		t.Fatalf("%s has %d pull requests, want %d", repo.Name, len(pulls), want)
	}
	for _, pull := range pulls {
		if !pull.Draft || pull.Closed || pull.Author != githubtest.AppBot {
			t.Fatalf("not an open draft of the App's: %+v", pull)
		}
	}
	return pulls
}
