//go:build linux

package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/incident"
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
