//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// detach gives git a session of its own. With no terminal ssh can't prompt, and a cancel ends git's helpers too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
