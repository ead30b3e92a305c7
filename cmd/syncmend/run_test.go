package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
)

// example is a copy of examples/, in which the built binary runs.
type example struct {
	t      *testing.T
	dir    string
	binary string
	stdin  string
}

type outcome struct {
	status         int
	stdout, stderr string
}

func newExample(t *testing.T) *example {
	t.Helper()
	return &example{t: t, dir: testtool.CopyTree(t, "examples"), binary: testtool.Binary(t)}
}

// command has none of the user's tokens, settings or caches.
func (e *example) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(e.t.Context(), program, args...)
	cmd.Dir, cmd.Stdin = e.dir, strings.NewReader(e.stdin)
	cmd.Env = []string{"HOME=" + e.t.TempDir(), "PATH=" + os.Getenv("PATH")}
	return cmd
}

// run runs syncmend with the words of line, and checks its exit status.
func (e *example) run(status int, line string) outcome {
	e.t.Helper()
	got := finish(e.t, e.command(e.binary, strings.Fields(line)...))
	if got.status != status {
		e.t.Fatalf("syncmend %s exited %d, want %d\n%s%s", line, got.status, status, got.stdout, got.stderr)
	}
	return got
}

func (e *example) report(status int, line string) model.Report {
	e.t.Helper()
	var report model.Report
	check(e.t, json.Unmarshal([]byte(e.run(status, line+" --format json").stdout), &report))
	return report
}

func (e *example) write(name, text string) {
	e.t.Helper()
	file := filepath.Join(e.dir, name)
	check(e.t, os.MkdirAll(filepath.Dir(file), 0o755))
	check(e.t, os.WriteFile(file, []byte(text), 0o644))
}

func (e *example) files() map[string]string {
	e.t.Helper()
	files, tree := map[string]string{}, os.DirFS(e.dir)
	check(e.t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		files[name] = string(data)
		return err
	}))
	return files
}

// addApp adds an Application, whose source is a folder of the same name with these files.
func (e *example) addApp(name string, files map[string]string) {
	e.t.Helper()
	e.write("gitops/apps/"+name+".yaml", strings.NewReplacer("storefront/prod", name, "storefront", name).Replace(e.files()["gitops/apps/storefront.yaml"]))
	for file, text := range files {
		e.write("gitops/"+name+"/"+file, text)
	}
}

func finish(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(t, err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func appNamed(t *testing.T, report model.Report, name string) model.AppReport {
	t.Helper()
	for _, app := range report.Apps {
		if app.Name == name {
			return app
		}
	}
	t.Fatalf("no app %s in %+v", name, report.Apps)
	return model.AppReport{}
}

func mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
