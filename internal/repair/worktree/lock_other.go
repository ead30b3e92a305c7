//go:build !unix

package worktree

import "os"

// lock does nothing, because only Unix can lock a folder.
func lock(*os.File) error { return nil }
