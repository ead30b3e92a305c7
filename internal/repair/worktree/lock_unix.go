//go:build unix

package worktree

import (
	"errors"
	"os"
	"syscall"
)

// lock holds a folder until it is closed or the process ends. A file system with no locks still gets its write.
func lock(folder *os.File) error {
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return errors.New("another syncmend is writing to this folder")
	}
	return nil
}
