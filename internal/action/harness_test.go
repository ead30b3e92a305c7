package action_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

type (
	files  = map[string]string
	object = map[string]any
)

const (
	repoName = "example/gitops"
	label    = "argo-autofix"

	hook = `apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: migrate:1
`
	// deadlockedHook needs a ConfigMap that is applied only after it.
	deadlockedHook = hook + `          envFrom:
            - configMapRef:
                name: config
`
)

// app returns the files of one Application, with a hook.
func app(name, job string) files {
	return files{
		"apps/" + name + ".yaml": fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: argocd}
spec:
  project: default
  source: {repoURL: %[2]s/%[3]s.git, path: %[1]s}
  destination: {server: https://kubernetes.default.svc, namespace: %[1]s}
  syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}
`, name, githubtest.WebURL, repoName),
		name + "/job.yaml":    job,
		name + "/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: config\ndata:\n  host: db\n",
	}
}

func merged(all ...files) files {
	out := files{}
	for _, some := range all {
		maps.Copy(out, some)
	}
	return out
}

// world is a repository on the stand-in, in which dev may write.
type world struct {
	*testing.T
	binary string
	github *githubtest.Server
	repo   *githubtest.Repo
}

// newWorld has the one stuck app shop, unless other files are given.
func newWorld(t *testing.T, content ...files) *world {
	t.Parallel()
	return newSerialWorld(t, content...)
}

func newSerialWorld(t *testing.T, content ...files) *world {
	if content == nil {
		content = []files{app("shop", deadlockedHook)}
	}
	w := &world{T: t, binary: testtool.Binary(t), github: githubtest.New(t)}
	w.github.Validate()
	w.repo = w.github.AddRepo(repoName, merged(content...))
	w.repo.SetPermission("dev", "write")
	return w
}

// job is one process of the built binary.
type job struct {
	*world
	command *exec.Cmd
	temp    string
	log     bytes.Buffer
}

// command prepares a process that can reach only the stand-in. Later entries of env outrank earlier ones.
func (w *world) command(args []string, env ...string) *job {
	j := &job{world: w, command: exec.Command(w.binary, args...), temp: w.TempDir()}
	j.command.Stdout, j.command.Stderr = &j.log, &j.log
	j.command.Env = append([]string{
		"HOME=" + j.temp, "GITHUB_API_URL=" + w.github.URL, "GITHUB_REPOSITORY=" + repoName, "GITHUB_TOKEN=" + githubtest.Token,
	}, env...)
	return j
}

// event prepares a job on a fresh checkout of main. A payload that is a string is written as it is.
func (w *world) event(name string, payload any, env ...string) *job {
	j := w.command([]string{"action"})
	data, _ := json.Marshal(payload)
	if text, ok := payload.(string); ok {
		data = []byte(text)
	}
	if err := os.WriteFile(filepath.Join(j.temp, "event"), data, 0o644); err != nil {
		w.Fatal(err)
	}
	j.command.Env = append(append(j.command.Env,
		"GITHUB_EVENT_NAME="+name, "GITHUB_EVENT_PATH="+filepath.Join(j.temp, "event"), "GITHUB_REF=refs/heads/main",
		"GITHUB_WORKSPACE="+w.repo.Checkout("main"), "RUNNER_TEMP="+j.temp, "INPUT_OFFLINE=true",
		"GITHUB_OUTPUT="+filepath.Join(j.temp, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(j.temp, "summary"),
	), env...)
	return j
}

func (w *world) dispatch(app string, env ...string) *job {
	return w.event("repository_dispatch", object{
		"action": "argo-out-of-sync", "sender": githubtest.User("dev"),
		"client_payload": object{"app": app, "sync": "OutOfSync", "health": "Missing", "conditions": nil},
	}, env...)
}

func (w *world) push(env ...string) *job {
	return w.event("push", object{"ref": "refs/heads/main"}, env...)
}

type issue struct {
	number      int
	title, body string
}

func (w *world) alertIssue(app string) issue {
	title := "ArgoCD unhealthy: " + app + " (Missing/OutOfSync)"
	return issue{number: w.repo.AddIssue(title, ""), title: title}
}

func (i issue) labeled(sender, name string) object {
	return object{
		"action": "labeled", "sender": githubtest.User(sender), "label": object{"name": name},
		"issue": object{"number": i.number, "title": i.title, "body": i.body, "state": "open"},
	}
}

func (w *world) label(i issue, env ...string) *job {
	return w.event("issues", i.labeled("dev", label), env...)
}

func (j *job) start() *job {
	if err := j.command.Start(); err != nil {
		j.Fatal(err)
	}
	return j
}

// ends runs the job to its end, and checks its exit status and that its log has the texts.
func (j *job) ends(status int, texts ...string) *job {
	j.Helper()
	if j.command.Process == nil {
		j.start()
	}
	_ = j.command.Wait()
	if got := j.command.ProcessState.ExitCode(); got != status || strings.Contains(j.log.String(), githubtest.Token) {
		j.Fatalf("exit status %d, want %d, with no token in:\n%s", got, status, &j.log)
	}
	j.contains("the log", j.log.String(), texts...)
	return j
}

// gives runs the job to a good end, and checks the output result.
func (j *job) gives(result string, texts ...string) *job {
	j.Helper()
	if got := j.ends(0, texts...).output("result"); got != result {
		j.Fatalf("result %q, want %q:\n%s", got, result, &j.log)
	}
	return j
}

func (j *job) read(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

func (j *job) summary() string { return j.read(filepath.Join(j.temp, "summary")) }

func (j *job) output(name string) (value string) {
	for line := range strings.Lines(j.read(filepath.Join(j.temp, "output"))) {
		if rest, ok := strings.CutPrefix(line, name+"="); ok {
			value = strings.TrimSpace(rest)
		}
	}
	return value
}

func (w *world) contains(what, text string, wanted ...string) {
	w.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.Errorf("%s lacks %q:\n%s", what, want, text)
		}
	}
}

func (w *world) pulls(count int) []githubtest.Pull {
	w.Helper()
	pulls := w.repo.Pulls()
	if len(pulls) != count {
		w.Fatalf("%d pull requests, want %d: %+v", len(pulls), count, pulls)
	}
	return pulls
}

// theFix checks that there is one pull request, an open draft of one commit on the head of main, and returns it.
func (w *world) theFix() githubtest.Pull {
	w.Helper()
	pull := w.pulls(1)[0]
	if commits := w.repo.Git("rev-list", "--count", "main..."+pull.Head); !pull.Draft || pull.Closed || commits != "1" || len(w.repo.Branches()) != 2 {
		w.Fatalf("%s commits, branches %v, pull request %+v", commits, w.repo.Branches(), pull)
	}
	return pull
}

// theComment checks that a conversation has one comment, with the texts.
func (w *world) theComment(number int, texts ...string) githubtest.Comment {
	w.Helper()
	comments := w.repo.Comments(number)
	if len(comments) != 1 {
		w.Fatalf("%d comments on #%d, want one: %+v", len(comments), number, comments)
	}
	w.contains("the comment", comments[0].Body, texts...)
	return comments[0]
}

// writesNothing checks that act asks GitHub for no change.
func (w *world) writesNothing(act func()) {
	w.Helper()
	w.github.Intercept(nil)
	act()
	if writes := w.github.Writes(); len(writes) > 0 {
		w.Errorf("it wrote: %v", writes)
	}
}

// conflict changes main at the very lines that the fix for shop edits, and keeps the fault.
func (w *world) conflict() {
	const comment = " # changed"
	w.repo.Commit("main", files{
		"shop/job.yaml":    strings.Replace(deadlockedHook, "PreSync", "PreSync"+comment, 1),
		"shop/config.yaml": strings.Replace(app("shop", "")["shop/config.yaml"], "name: config", "name: config"+comment, 1),
	})
}

func (w *world) cure() { w.repo.Commit("main", files{"shop/job.yaml": hook}) }
