//go:build !linux

package child

import (
	"os/exec"
	"runtime"

	"github.com/syncmend/syncmend/internal/rehearse/cluster"
)

// detach is never reached: Run refuses any other system.
func detach(*exec.Cmd, bool) {}

func prepareNamespaces() error { return cluster.RequireLinux(runtime.GOOS) }
