package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

// startOnTerminal starts a command as a shell would, and returns the keyboard and the screen.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) *os.File {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	check(t, err)
	t.Cleanup(func() { _ = screen.Close() })
	check(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	check(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	check(t, err)
	defer terminal.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(t, cmd.Start())
	return screen
}

// restOf reads until every process has let go of the terminal, which Linux reports as an error.
func restOf(screen io.Reader) string {
	text, _ := io.ReadAll(screen)
	return string(text)
}

func TestColourOnATerminalUnlessRefused(t *testing.T) {
	e := newExample(t)
	for setting, want := range map[string]bool{"TERM=xterm": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		cmd := e.command(e.binary, "scan", "gitops", "--quiet")
		cmd.Env = append(cmd.Env, setting)
		text := restOf(startOnTerminal(t, cmd))
		_ = cmd.Wait()
		if !strings.Contains(text, "hook-deadlock") || strings.Contains(text, "\x1b[") != want {
			t.Errorf("with %s: %q", setting, text)
		}
	}
}

func TestCtrlCEndsARunawayRenderAndItsWorkers(t *testing.T) {
	e := newExample(t)
	e.addApp("odd", map[string]string{"a.jsonnet": `local f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1); {n: f(90)}`})
	original := e.files()
	cmd := e.command(e.binary, "fix", "gitops", "--write")
	screen := startOnTerminal(t, cmd)

	shown := bufio.NewReader(screen)
	var workers []int
	for len(workers) == 0 {
		progress, err := shown.ReadString(')')
		check(t, err)
		mentions(t, progress, "\r\x1b[Ksyncmend: ")
		workers = childrenOf(cmd.Process.Pid)
	}
	_, err := screen.WriteString("\x03")
	check(t, err)
	mentions(t, restOf(shown), "syncmend: interrupted")
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("ended with %s", cmd.ProcessState)
	}
	if diff := cmp.Diff(original, e.files()); diff != "" {
		t.Error(diff)
	}
	for _, pid := range workers {
		for tries := 0; isRunning(pid); tries++ {
			if tries == 100 {
				t.Fatalf("worker %d outlives the run", pid)
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
}

func TestCtrlCEndsAWaitForEvidence(t *testing.T) {
	e := newExample(t)
	cmd := e.command(e.binary, "scan", "gitops", "--evidence", "-")
	cmd.Stdin = nil
	stdin, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	// This is more than a pipe holds, so it returns only once the command is reading.
	_, err = io.WriteString(stdin, strings.Repeat(" ", 256<<10))
	check(t, err)
	check(t, cmd.Process.Signal(os.Interrupt))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("ended with %s", cmd.ProcessState)
	}
}

// procStat returns a process's state and parent, or nothing once it is gone.
func procStat(pid int) (state string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscan(string(stat[strings.LastIndex(string(stat), ")")+1:]), &state, &parent)
	return state, parent
}

func isRunning(pid int) bool {
	state, _ := procStat(pid)
	return state != "" && state != "Z"
}

func childrenOf(pid int) []int {
	var children []int
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		child, _ := strconv.Atoi(filepath.Base(folder))
		if _, parent := procStat(child); parent == pid {
			children = append(children, child)
		}
	}
	return children
}
