package child

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/plan"
)

func TestMain(m *testing.M) {
	Serve()
	os.Exit(m.Run())
}

// The repo names a listener of this test wherever it can name a host, and a script of this test wherever it can name a
// program. It is booted without a network namespace, so only the guard stands between them.
func TestArgoCDTouchesNothingThatTheRepoNames(t *testing.T) {
	programs, err := cluster.FindPrograms(argotest.Tools(t))
	testtool.Must(t, err)
	address, connections := countConnections(t)
	scratch := t.TempDir()
	script := filepath.Join(scratch, "script")
	testtool.Must(t, os.WriteFile(script, []byte("#!/bin/sh\n: > "+scratch+"/ran\n"), 0o755))

	archive, err := txtar.ParseFile("testdata/reaches-out.txtar")
	testtool.Must(t, err)
	fill := strings.NewReplacer("ADDRESS", address, "SCRIPT", script)
	texts := map[string]string{}
	var files []cluster.File
	for _, file := range archive.Files {
		texts[file.Name] = fill.Replace(string(file.Data))
		files = append(files, cluster.File{Name: file.Name, Data: []byte(texts[file.Name])})
	}
	dir := testtool.WriteTree(t, texts)
	t.Setenv("HOME", filepath.Join(dir, "home"))
	t.Setenv("KUBECONFIG", filepath.Join(dir, "home", ".kube", "config"))

	// Its own host can't exist, so that a guard that fails reaches nothing real either.
	urls := []string{"https://git.invalid/example/gitops.git"}
	scan, err := engine.Scan(t.Context(), engine.Options{Dir: dir, RepoURLs: urls, Offline: true, CacheDir: scratch})
	testtool.Must(t, err)
	defer scan.Tree.Close()
	planned, err := plan.Make(plan.Request{Graph: scan.Graphs[0], URLs: scan.Repo.URLs})
	testtool.Must(t, err)
	// As if the scan had missed what these need: Argo CD gets to render them.
	for _, name := range []string{"exec-plugin", "remote-base", "remote-chart", "ssh", "other-cluster"} {
		planned.Guard.Apps[name] = ""
	}
	clear(planned.Guard.Sets)

	run := &parent{job: job{Programs: programs, Plan: planned}, files: slices.Values(files)}
	answer, err := run.inMode(t.Context(), onLoopback)
	testtool.Must(t, err)

	if _, err := os.Stat(filepath.Join(scratch, "ran")); err == nil {
		t.Error("a program that the repo names was run")
	}
	if count := connections.Load(); count > 0 {
		t.Errorf("a host that the repo names got %d connections", count)
	}
	// These show that Argo CD came to each of those places.
	want := map[string]string{
		"root": "", "argocd": "", "other-cluster": "", "remote-chart": "", "ssh": "", "own-over-ssh": "",
		"exec-plugin": "external plugins disabled", "remote-base": "bases.invalid",
	}
	for _, app := range answer.Apps {
		if message := want[app.Name]; app.Settled != (message == "") || !strings.Contains(app.Message, message) {
			t.Errorf("%s should say %q", app.Name, message)
		}
		delete(want, app.Name)
	}
	if t.Failed() || len(want) > 0 || answer.Outcome != judge.Stuck || strings.Join(answer.Refused, " ") != "bases.invalid" {
		t.Errorf("missing: %v; refused: %v; %s", want, answer.Refused, argotest.Summary(answer.Result))
	}
}

func countConnections(t *testing.T) (address string, count *atomic.Int32) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testtool.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	count = &atomic.Int32{}
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			count.Add(1)
			_ = connection.Close()
		}
	}()
	return listener.Addr().String(), count
}
