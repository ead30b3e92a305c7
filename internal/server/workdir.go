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
	// abandonedAfter is how long a folder goes untouched before its server counts as dead.
	abandonedAfter = time.Hour
)

// workDir is this process's folder for checkouts and fetched sources.
type workDir struct{ path string }

func newWorkDir(parent string) (*workDir, error) {
	path, err := os.MkdirTemp(parent, workPrefix)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("can't make a work folder: %w", err)
	}
	return &workDir{path}, nil
}

func (w *workDir) remove() { _ = os.RemoveAll(w.path) }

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
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}
