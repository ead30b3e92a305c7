//go:build !unix

package sandbox

import (
	"os"
	"os/exec"
)

func ownGroup(*exec.Cmd) {}

// killGroup can reach only the child here. Its renderers exit when their input closes.
func killGroup(leader *os.Process) { _ = leader.Kill() }

func lowerPriority(*os.Process) {}
