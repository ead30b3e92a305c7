package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	workPrefix = "syncmend-serve-"
	tidyEvery  = time.Minute
	// abandonedAfter is how long a folder with no lock goes untouched before its server counts as dead.
	abandonedAfter = time.Hour
)

// workDir is this process's folder for checkouts and fetched sources.
type workDir struct {
	path string
	// lock is held for as long as the process lives. It is nil where the system has no locks.
	lock *os.File
}

func newWorkDir(parent string) (*workDir, error) {
	path, err := os.MkdirTemp(parent, workPrefix)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("can't make a work folder: %w", err)
	}
	return &workDir{path: path, lock: holdLock(path)}, nil
}

func (w *workDir) remove() {
	_ = w.lock.Close()
	_ = os.RemoveAll(w.path)
}

// tidy marks the folder as in use, and removes the folders of servers that crashed.
func (w *workDir) tidy() {
	now := time.Now()
	_ = os.MkdirAll(w.path, 0o700) // after a long suspend, another server may have taken it for abandoned
	_ = os.Chtimes(w.path, now, now)
	parent := filepath.Dir(w.path)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), workPrefix) {
			continue
		}
		folder := filepath.Join(parent, entry.Name())
		info, err := entry.Info()
		isUntouched := err == nil && now.Sub(info.ModTime()) > abandonedAfter
		if folder != w.path && (isUntouched || isLockFree(folder)) {
			_ = os.RemoveAll(folder)
		}
	}
}
