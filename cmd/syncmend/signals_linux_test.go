package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// withManyFaults returns a repo whose fix edits several files.
func withManyFaults(t *testing.T) *example {
	e := newExample(t)
	files := e.files()
	const chart = "gitops/charts/shop/"
	for i := range 5 {
		e.addApp(fmt.Sprint("copy", i), map[string]string{
			"Chart.yaml":         files[chart+"Chart.yaml"],
			"values.yaml":        files[chart+"values.yaml"],
			"templates/all.yaml": files[chart+"templates/config.yaml"] + "---\n" + files[chart+"templates/migrate.yaml"],
		})
	}
	return e
}

// signalDuringWrite sends the signal as soon as the command makes its first file, and waits for its end.
func signalDuringWrite(e *example, cmd *exec.Cmd, signal syscall.Signal) {
	watch, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	check(e.t, err)
	events := os.NewFile(uintptr(watch), "inotify")
	defer events.Close()
	_, err = unix.InotifyAddWatch(watch, filepath.Join(e.dir, "gitops"), unix.IN_CREATE)
	check(e.t, err)
	check(e.t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	created := make(chan struct{})
	go func() {
		defer close(created)
		_, _ = events.Read(make([]byte, 4096))
	}()
	select {
	case <-created:
		_ = cmd.Process.Signal(signal)
	case <-ended:
	}
	<-ended
}

func TestNoSignalLeavesAWriteHalfDone(t *testing.T) {
	reference := withManyFaults(t)
	original := reference.files()
	reference.run(0, "fix gitops --write")
	repaired := reference.files()
	fresh := func(t *testing.T) *example {
		t.Parallel()
		return &example{t: t, dir: testtool.WriteTree(t, original), binary: reference.binary}
	}

	for _, signal := range []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGSYS,
	} {
		t.Run(unix.SignalName(signal), func(t *testing.T) {
			e := fresh(t)
			cmd := e.command(e.binary, "fix", "gitops", "--write")
			signalDuringWrite(e, cmd, signal)
			t.Log(cmd.ProcessState)
			// A signal that comes late finds the write finished.
			if got := e.files(); !maps.Equal(got, repaired) {
				if diff := cmp.Diff(original, got); diff != "" || cmd.ProcessState.ExitCode() != 130 {
					t.Errorf("ended with %s\n%s", cmd.ProcessState, diff)
				}
			}
		})
	}
	t.Run("SIGKILL", func(t *testing.T) {
		e := fresh(t)
		signalDuringWrite(e, e.command(e.binary, "fix", "gitops", "--write"), syscall.SIGKILL)
		e.run(0, "fix gitops --write")
		if diff := cmp.Diff(repaired, e.files()); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("nohup", func(t *testing.T) {
		e := fresh(t)
		signalDuringWrite(e, e.command("nohup", e.binary, "fix", "gitops", "--write"), syscall.SIGHUP)
		if diff := cmp.Diff(repaired, e.files()); diff != "" {
			t.Error(diff)
		}
	})
	// The report goes to standard output before the write, and the list of files to standard error after it.
	for stream, want := range map[string]map[string]string{"stdout": original, "stderr": repaired} {
		t.Run("closed "+stream, func(t *testing.T) {
			e := fresh(t)
			reader, writer, err := os.Pipe()
			check(t, err)
			defer writer.Close()
			check(t, reader.Close())
			cmd := e.command(e.binary, strings.Fields("fix gitops --write --quiet")...)
			if stream == "stdout" {
				cmd.Stdout = writer
			} else {
				cmd.Stderr = writer
			}
			_ = cmd.Run()
			if diff := cmp.Diff(want, e.files()); diff != "" {
				t.Errorf("ended with %s\n%s", cmd.ProcessState, diff)
			}
		})
	}
}
