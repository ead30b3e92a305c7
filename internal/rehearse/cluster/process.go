package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/syncmend/syncmend/internal/text/redact"
)

type process struct{ exited chan struct{} }

// environment is all that a process inherits.
func (c *Cluster) environment() []string {
	return []string{
		"PATH=" + c.path("bin"),
		"HOME=" + c.dir,
		"TMPDIR=" + c.path("tmp"),
		"KUBECONFIG=" + c.path("kubeconfig"),
		"SSL_CERT_FILE=" + c.path("ca.crt"),
		"GIT_CONFIG_NOSYSTEM=1",
	}
}

// command makes a command that is killed, with its children, when the cluster ends.
func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.ctx, c.options.Programs[program], args...)
	cmd.Dir = c.dir
	cmd.Env = append(c.environment(), c.options.Env...)
	killAsGroup(cmd)
	return cmd
}

// spawn starts a server. If it exits, the cluster ends.
func (c *Cluster) spawn(name string, cmd *exec.Cmd) error {
	log, err := os.Create(c.path(name + ".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout = log
	cmd.Stderr = log
	running := &process{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		defer close(running.exited)
		// The kernel kills the child when the thread that started it ends, so this goroutine keeps its thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		err = cmd.Wait()
		if context.Cause(c.ctx) == nil {
			c.cancel(fmt.Errorf("%s ended (%w). Its log closes with:\n%s", name, err, c.LogTail(name, 5)))
		}
	}()
	if err := <-started; err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.processes = append(c.processes, running)
	return nil
}

// LogTail returns the last lines that a process wrote, such as "argocd-repo-server" or "kube-apiserver".
func (c *Cluster) LogTail(name string, count int) string {
	data, _ := os.ReadFile(c.path(name + ".log"))
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	return redact.Text(strings.Join(lines[max(0, len(lines)-count):], "\n"))
}
