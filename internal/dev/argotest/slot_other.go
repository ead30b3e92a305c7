//go:build !linux

package argotest

import "os"

// openLocked is never reached: Require skips the test on any other system.
func openLocked(path string) (*os.File, error) { return os.Create(path) }
