//go:build unix

package worktree

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters when root, as in a container, edits a user's checkout. Anyone else can't give a file away.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
