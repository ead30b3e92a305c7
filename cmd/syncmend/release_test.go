package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func succeed(t *testing.T, dir string, command ...string) {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func repairsTheExample(t *testing.T, binary string) *example {
	t.Helper()
	e := &example{t: t, dir: testtool.CopyTree(t, "examples"), binary: binary}
	e.run(1, "scan gitops")
	e.run(0, "fix gitops --evidence alert.json --write")
	e.run(0, "scan gitops --strict")
	return e
}

func TestTheReleaseArchiveRepairsTheExample(t *testing.T) {
	dist := t.TempDir()
	succeed(t, testtool.Root(t), testtool.Path(t, "make"), "dist", "VERSION=v1.2.3", "DIST="+dist, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)

	name := fmt.Sprintf("syncmend_1.2.3_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(dist, name))
	check(t, err)
	checksums, err := os.ReadFile(filepath.Join(dist, "checksums.txt"))
	check(t, err)
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name); string(checksums) != want {
		t.Errorf("checksums.txt holds %q, want %q", checksums, want)
	}
	succeed(t, dist, "tar", "-xzf", name, "syncmend", "LICENSE")
	mentions(t, repairsTheExample(t, filepath.Join(dist, "syncmend")).run(0, "--version").stdout, "syncmend 1.2.3\n")
}

// This builds the last commit, so it also notices a file that the binary needs and git ignores.
func TestGoInstallFromACloneRepairsTheExample(t *testing.T) {
	root, clone, bin := testtool.Root(t), t.TempDir(), t.TempDir()
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		testtool.Unavailable(t, "a git checkout", err)
	}
	succeed(t, clone, testtool.Path(t, "git"), "clone", "--quiet", "--depth=1", "file://"+root, ".")
	t.Setenv("GOBIN", bin)
	t.Setenv("CGO_ENABLED", "0")
	succeed(t, clone, "go", "install", "-trimpath", "./cmd/syncmend")
	check(t, os.RemoveAll(clone))
	repairsTheExample(t, filepath.Join(bin, "syncmend"))
}

func TestOurOwnWorkflowsPassActionlint(t *testing.T) {
	workflows, _ := filepath.Glob(filepath.Join(testtool.Root(t), ".github", "workflows", "*.yml"))
	if len(workflows) == 0 {
		t.Fatal("no workflows")
	}
	succeed(t, testtool.Root(t), append([]string{testtool.Path(t, "actionlint")}, workflows...)...)
}

func TestThePreCommitHookFailsOnlyABrokenRepo(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testtool.Root(t), ".pre-commit-hooks.yaml"))
	check(t, err)
	var hooks []struct {
		Entry string
		Args  []string
	}
	check(t, yaml.Unmarshal(data, &hooks))
	line := strings.TrimPrefix(hooks[0].Entry, "syncmend ") + " " + strings.Join(hooks[0].Args, " ")

	e := newExample(t)
	e.dir = filepath.Join(e.dir, "gitops")
	e.run(1, line)
	e.run(0, "fix --write")
	e.run(0, line)
}
