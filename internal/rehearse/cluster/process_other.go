//go:build !linux

package cluster

import "os/exec"

// killAsGroup is never reached: Start refuses any other system.
func killAsGroup(*exec.Cmd) {}
