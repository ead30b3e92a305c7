//go:build !unix

package server

import "os"

// Here only its age shows that a folder is abandoned.

func holdLock(string) *os.File { return nil }

func isLockFree(string) bool { return false }
