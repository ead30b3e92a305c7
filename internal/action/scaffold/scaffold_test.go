package scaffold

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

func render(t *testing.T, part Part, opts Options) string {
	t.Helper()
	text, err := Render(part, opts)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func run(dir string, command ...string) (string, error) {
	process := exec.Command(command[0], command[1:]...)
	process.Dir = dir
	out, err := process.CombinedOutput()
	return string(out), err
}

// actionlint checks a workflow with our Action as a local one, so that its inputs and outputs are checked too.
func actionlint(t *testing.T, workflow string) (string, error) {
	root := testtool.Root(t)
	return run(testtool.WriteTree(t, map[string]string{
		".git/HEAD":  "",
		"action.yml": read(t, root, "action.yml"),
		WorkflowFile: regexp.MustCompile(`syncmend/syncmend@\S+`).ReplaceAllString(workflow, "./"),
	}), testtool.Path(t, "actionlint"))
}

func TestEveryWorkflowPassesActionlint(t *testing.T) {
	plain := render(t, Workflow, Options{Version: "1.2.3"})
	workflows := []string{
		plain,
		render(t, Workflow, Options{Folder: "deploy/prod", Label: "on call: stuck", Branch: "release/1.x"}),
		strings.NewReplacer("# schedule:", "schedule:", "#   - cron", "  - cron", "# argocd-", "argocd-").Replace(plain),
	}
	pages, _ := filepath.Glob(filepath.Join(testtool.Root(t), "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(testtool.Root(t), "README.md")) {
		data, _ := os.ReadFile(page)
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(data), -1) {
			if strings.Contains(block[1], "\njobs:") {
				workflows = append(workflows, block[1])
			}
		}
	}
	for i, workflow := range workflows {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			if out, err := actionlint(t, workflow); err != nil {
				t.Errorf("%v: %s\n%s", err, out, workflow)
			}
		})
	}
	if out, err := actionlint(t, strings.Replace(plain, "dry-run: ${{", "dryrun: ${{", 1)); err == nil || !strings.Contains(out, "dryrun") {
		t.Errorf("a misspelt input passes: %s", out)
	}
}

func TestTheWorkflowUsesThisRelease(t *testing.T) {
	for version, ref := range map[string]string{"1.2.3": "v1.2.3", "2.0.0-rc.1": "v2.0.0-rc.1", "dev": "main", "0.0.0-20270101000000-abcdef123456": "main"} {
		if !strings.Contains(render(t, Workflow, Options{Version: version}), "syncmend/syncmend@"+ref+"\n") {
			t.Errorf("%s doesn't give %s", version, ref)
		}
	}
}

func TestWriteKeepsWhatIsThere(t *testing.T) {
	top := testtool.WriteTree(t, map[string]string{WorkflowFile: "mine"})
	files, err := Write(top, Options{Folder: "deploy", Label: "stuck"})
	if err != nil || len(files) != 2 || !files[0].Kept || files[1].Kept || read(t, top, WorkflowFile) != "mine" {
		t.Fatalf("%+v, %v", files, err)
	}
	if settings, err := config.Parse([]byte(read(t, top, "deploy", config.FileName))); err != nil || settings.Bot.Label != "stuck" {
		t.Errorf("%+v, %v", settings, err)
	}
}

func TestBadOptionsWriteNothing(t *testing.T) {
	for _, opts := range []Options{{Label: "a' || true || '"}, {Label: "a\nb"}, {Branch: "${{ x }}"}, {Server: "example.com"}} {
		top := t.TempDir()
		_, err := Write(top, opts)
		if entries, _ := os.ReadDir(top); err == nil || len(entries) > 0 {
			t.Errorf("%+v: %v, wrote %v", opts, err, entries)
		}
	}
}

// The body goes through the same three readers as in Argo CD: YAML twice, then a template.
func TestTheNotificationReachesItsReader(t *testing.T) {
	var app map[string]any
	if err := yaml.Unmarshal([]byte(`{metadata: {name: shop, namespace: argocd}, spec: {source: {path: shop}},
  status: {sync: {status: OutOfSync}, operationState: {phase: Running, message: "waiting for completion of hook batch/Job/migrate"}}}`), &app); err != nil {
		t.Fatal(err)
	}
	for path, opts := range map[string]Options{"/repos/example/gitops/dispatches": {Repository: "example/gitops"}, "/webhooks/alerts": {Server: "https://bot.example/"}} {
		var configMap struct{ Data map[string]string }
		var notification struct {
			Webhook map[string]struct{ Method, Path, Body string }
		}
		if err := yaml.Unmarshal([]byte(render(t, Notifications, opts)), &configMap); err != nil {
			t.Fatal(err)
		}
		for key, value := range configMap.Data {
			if err := yaml.Unmarshal([]byte(value), new(any)); err != nil {
				t.Errorf("%s: %v", key, err)
			}
		}
		_ = yaml.Unmarshal([]byte(configMap.Data["template.syncmend"]), &notification)
		webhook := notification.Webhook["syncmend"]
		var body strings.Builder
		if err := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Parse(webhook.Body)).Execute(&body, map[string]any{"app": app}); err != nil {
			t.Fatal(err)
		}
		found, err := evidence.Read(strings.NewReader(body.String()))
		if err != nil || !json.Valid([]byte(body.String())) || webhook.Path != path || webhook.Method != http.MethodPost || found[0].App != "shop" || len(found[0].Symptoms) != 1 {
			t.Errorf("%s %s gave %+v, %v:\n%s", webhook.Method, webhook.Path, found, err, &body)
		}
	}
}

func TestThePrometheusRulesFireForWhatLastsAndForARecovery(t *testing.T) {
	dir := testtool.WriteTree(t, map[string]string{
		"rules.yaml": render(t, Prometheus, Options{}),
		"test.yaml":  read(t, "testdata", "prometheus_test.yaml"),
	})
	if out, err := run(dir, testtool.Path(t, "promtool"), "test", "rules", "test.yaml"); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
