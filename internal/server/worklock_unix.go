//go:build unix

package server

import (
	"os"
	"path/filepath"
	"syscall"
)

const lockFile = "lock"

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// holdLock gives the file its name only once it is locked, so that a folder in the making never looks abandoned.
func holdLock(folder string) *os.File {
	file, err := os.CreateTemp(folder, lockFile)
	if err != nil {
		return nil
	}
	if tryLock(file) != nil || os.Rename(file.Name(), filepath.Join(folder, lockFile)) != nil {
		_ = file.Close()
		return nil
	}
	return file
}

// isLockFree reports whether the process that locked a folder is gone.
func isLockFree(folder string) bool {
	file, err := os.OpenFile(filepath.Join(folder, lockFile), os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return tryLock(file) == nil
}
