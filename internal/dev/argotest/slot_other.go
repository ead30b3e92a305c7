//go:build !linux

package argotest

import "os"

// tryLock is never reached: Require skips the test on any other system.
func tryLock(*os.File) bool { return true }
