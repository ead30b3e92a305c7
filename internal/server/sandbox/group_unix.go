//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"syscall"
)

// ownGroup puts the child in a process group of its own, which then holds its renderers and git too.
func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// killGroup does nothing unless the process leads a group.
func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// niceness lets the server answer a webhook ahead of the diagnoses that share its cores.
const niceness = 5

func lowerPriority(leader *os.Process) {
	_ = syscall.Setpriority(syscall.PRIO_PGRP, leader.Pid, niceness)
}
