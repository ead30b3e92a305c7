package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// tallyFile grows by a byte for each of tallyUnits parts of the store that is written, so that runs can tell without
	// a lock when a sweep is due. sweptFile is as old as the last sweep.
	tallyFile  = "tally"
	tallyUnits = 4096
	sweptFile  = "swept"
	// headroom is the part of the store that a sweep frees, and that may be written before the next: an eighth.
	headroom   = 8
	sweepEvery = 24 * time.Hour

	unusedLife  = 14 * 24 * time.Hour
	scratchLife = time.Hour
	blockSize   = 4096
)

func onDisk(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

// Close brings the store back under its limit.
func (s *Store) Close() {
	if s == nil {
		return
	}
	swept, err := os.Stat(filepath.Join(s.root, sweptFile))
	isOverdue := err != nil || time.Since(swept.ModTime()) > sweepEvery
	if s.tally(s.written.Swap(0)) > tallyUnits/headroom || isOverdue {
		s.sweep()
	}
}

// tally adds what a run wrote, and returns the units that all have written since the last sweep.
func (s *Store) tally(written int64) int64 {
	if written == 0 {
		return 0
	}
	file, err := os.OpenFile(filepath.Join(s.root, tallyFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return tallyUnits
	}
	defer func() { _ = file.Close() }()
	_, writeErr := file.Write(make([]byte, written*tallyUnits/s.maxSize+1))
	info, err := file.Stat()
	if err != nil || writeErr != nil {
		return tallyUnits
	}
	return info.Size()
}

// sweep removes what is abandoned, and then the least recently used. It leaves what it can't remove to the next sweep.
func (s *Store) sweep() {
	_ = os.RemoveAll(filepath.Join(s.root, tallyFile))
	_ = os.RemoveAll(filepath.Join(s.root, sweptFile))
	_ = os.WriteFile(filepath.Join(s.root, sweptFile), nil, 0o600)

	files := s.files()
	slices.SortFunc(files, func(a, b storedFile) int { return b.ModTime().Compare(a.ModTime()) })
	room := s.maxSize - s.maxSize/headroom
	for _, file := range files {
		life := unusedLife
		if strings.HasPrefix(file.Name(), scratch) {
			life = scratchLife
		}
		if room -= onDisk(file.Size()); room < 0 || time.Since(file.ModTime()) > life {
			_ = os.RemoveAll(filepath.Join(file.folder, file.Name()))
			_ = os.Remove(file.folder) // if it is empty now
		}
	}
}

type storedFile struct {
	fs.FileInfo
	folder string
}

func (s *Store) files() []storedFile {
	var files []storedFile
	repos, _ := os.ReadDir(s.root)
	for _, repo := range repos {
		if !repo.IsDir() {
			continue
		}
		folder := filepath.Join(s.root, repo.Name())
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				files = append(files, storedFile{info, folder})
			}
		}
	}
	return files
}
