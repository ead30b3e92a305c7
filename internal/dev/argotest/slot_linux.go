package argotest

import (
	"errors"
	"os"
	"syscall"
)

// openLocked waits until nobody else holds the file. Closing it lets go.
func openLocked(path string) (*os.File, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
