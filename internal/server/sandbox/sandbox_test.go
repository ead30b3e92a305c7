//go:build linux

package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/dev/worldtest"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/server/sandbox"
)

const repoURL = "https://github.com/example/gitops"

// scripted is a sandbox whose child is a shell script, which can write to the folder $OUT.
func scripted(t *testing.T, script string) (box *sandbox.Sandbox, out string) {
	out = t.TempDir()
	program := filepath.Join(out, "child")
	if err := os.WriteFile(program, fmt.Appendf(nil, "#!/bin/sh\nOUT='%s'\nread -r request\n%s\n", out, script), 0o700); err != nil {
		t.Fatal(err)
	}
	return &sandbox.Sandbox{Executable: program, Dir: t.TempDir()}, out
}

func read(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name))
	return string(data)
}

func expectLimit(t *testing.T, err error, want string) {
	t.Helper()
	if _, final := errors.AsType[*sandbox.Error](err); !final || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want a final error that names %q", err, want)
	}
}

func TestChildGetsNoSecret(t *testing.T) {
	t.Setenv("SYNCMEND_WEBHOOK_SECRET", "hunter2")
	box, out := scripted(t, `env > "$OUT/env"; printf %s "$request" > "$OUT/request"; echo '{}'`)
	if _, err := box.Apps(t.Context(), sandbox.Checkout{}); err != nil {
		t.Fatal(err)
	}
	if seen := read(out, "env") + read(out, "request"); strings.Contains(seen, "hunter2") || !strings.Contains(seen, `"Hosted":true`) {
		t.Fatalf("the child saw %s", seen)
	}
	if left, _ := os.ReadDir(box.Dir); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestTimeLimitEndsTheWholeGroup(t *testing.T) {
	box, out := scripted(t, `sleep 120 & printf %s $! > "$OUT/pid"; wait`)
	box.Timeout = 2 * time.Second
	_, err := box.Apps(t.Context(), sandbox.Checkout{})
	expectLimit(t, err, "time limit of 2s")
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		// A zombie has no command line either.
		if pid := read(out, "pid"); pid != "" && read("/proc/"+pid, "cmdline") == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("the child's own child still runs")
		}
	}
}

func TestEndlessReplyIsCutOff(t *testing.T) {
	box, _ := scripted(t, `printf '"'; tr '\0' x < /dev/zero`)
	_, err := box.Apps(t.Context(), sandbox.Checkout{})
	expectLimit(t, err, "limit of 64 MiB")
}

func TestKilledChildIsWorthARetry(t *testing.T) {
	box, _ := scripted(t, `kill -9 $$`)
	_, err := box.Apps(t.Context(), sandbox.Checkout{})
	if _, final := errors.AsType[*sandbox.Error](err); final || err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("got %v", err)
	}
}

func TestAFaultOfTheMachineInTheChildIsWorthARetry(t *testing.T) {
	box, _ := scripted(t, `echo '{"Failure": "the worker died", "Passing": true}'`)
	_, err := box.Apps(t.Context(), sandbox.Checkout{})
	if _, final := errors.AsType[*sandbox.Error](err); final || err == nil {
		t.Fatalf("got %v", err)
	}
}

func TestAChildOnStandbyTakesOnlyItsOwnCheckoutAndCostsNoAnswer(t *testing.T) {
	// Each child names itself twice, and then fails.
	const answer = `echo "{\"Diagnosis\": {\"Unknown\": \"$$\"}}"; read -r request; `
	box, _ := scripted(t, answer+answer+`echo '{"Failure": "too much"}'`)
	box.Standby = &sandbox.Standby{}
	var children []string
	var order []int
	for _, dir := range []string{"a", "a", "a", "b", "b", "a"} {
		diagnosis, err := box.Diagnose(t.Context(), sandbox.Checkout{Dir: dir}, incident.Query{})
		testtool.Must(t, err)
		if !slices.Contains(children, diagnosis.Unknown) {
			children = append(children, diagnosis.Unknown)
		}
		order = append(order, slices.Index(children, diagnosis.Unknown))
	}
	if want := []int{0, 0, 1, 2, 2, 3}; !slices.Equal(order, want) {
		t.Errorf("the children %v answered, want %v", order, want)
	}
	box.Standby.Clear()
	if left, _ := os.ReadDir(box.Dir); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestAChildOnStandbyAnswersAsANewOneDoes(t *testing.T) {
	files := worldtest.Fleet(4, 1)
	files["previews.yaml"] = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: previews}
spec:
  generators: [{pullRequest: {github: {owner: example, repo: gitops}}}]
  template:
    metadata: {name: "preview-{{number}}"}
    spec:
      source: {repoURL: "` + worldtest.URL + `", path: charts/service-0003}
      destination: {server: "https://kubernetes.default.svc", namespace: default}
`
	repo := sandbox.Checkout{Dir: testtool.WriteTree(t, files), URL: worldtest.URL}
	fresh := sandbox.Sandbox{Executable: testtool.Binary(t), Dir: t.TempDir(), Offline: true}
	kept := fresh
	kept.Standby = &sandbox.Standby{}
	defer kept.Standby.Clear()
	for _, app := range []string{worldtest.FleetApp(0), "preview-7", worldtest.FleetApp(1), "preview-8", worldtest.FleetApp(0)} {
		query := incident.Query{Evidence: []model.Evidence{{App: app, Sync: "OutOfSync"}}}
		want, err := fresh.Diagnose(t.Context(), repo, query)
		testtool.Must(t, err)
		got, err := kept.Diagnose(t.Context(), repo, query)
		testtool.Must(t, err)
		if want.Report == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("for %s, got %+v, want %+v", app, got, want)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	dir := testtool.CopyTree(t, "examples/gitops")
	large := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: large}\ndata:\n  a: " + strings.Repeat("x", 4<<20) + "\n"
	for i := range 10 {
		if err := os.WriteFile(filepath.Join(dir, "apps", fmt.Sprint(i, ".yaml")), []byte(strings.Replace(large, "large", fmt.Sprint("large", i), 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	box := &sandbox.Sandbox{Executable: testtool.Binary(t), Dir: t.TempDir(), Offline: true, Memory: 32 << 20}
	_, err := box.Diagnose(t.Context(), sandbox.Checkout{Dir: dir, URL: repoURL}, incident.Query{})
	expectLimit(t, err, "memory limit of 32 MiB")
}
