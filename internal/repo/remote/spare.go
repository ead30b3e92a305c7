package remote

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/source/machine"
)

const (
	sparePrefix = "syncmend-sources-"
	// spareLife is how old a spare folder must be to count as left by a crash.
	spareLife = 24 * time.Hour
)

// spareCache is a temporary folder that takes one run's downloads when the cache can't.
type spareCache struct {
	mu    sync.Mutex
	cache *diskCache
}

func (s *spareCache) open() (*diskCache, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cache != nil {
		return s.cache, nil
	}
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		path := filepath.Join(os.TempDir(), entry.Name())
		if strings.HasPrefix(entry.Name(), sparePrefix) && time.Since(modified(path)) > spareLife {
			_ = os.RemoveAll(path)
		}
	}
	dir, err := os.MkdirTemp("", sparePrefix)
	if err != nil {
		return nil, &machine.Error{Err: err}
	}
	s.cache = &diskCache{dir: dir, maxSize: MaxCacheSize, now: time.Now}
	return s.cache, nil
}

// Close removes what was fetched outside the cache.
func (f *Fetcher) Close() {
	f.spare.mu.Lock()
	defer f.spare.mu.Unlock()
	if f.spare.cache != nil {
		_ = os.RemoveAll(f.spare.cache.dir)
	}
}

// Fault returns the first download that failed by a fault of the machine, or nil. It says nothing of the source.
func (f *Fetcher) Fault() error { return f.fault.Err() }

// store downloads into the cache, or into the spare folder if the cache is full or can't be written.
func (f *Fetcher) store(key string, fill func(path string) (note string, err error)) (entry, error) {
	made, cacheErr := f.cache.store(key, fill)
	if !isLocalFailure(cacheErr) {
		return made, cacheErr
	}
	f.progress(fmt.Sprintf("trying again without the cache: %v", cacheErr))
	spare, err := f.spare.open()
	if err == nil {
		made, err = spare.store(key, fill)
	}
	if isLocalFailure(err) {
		err = &machine.Error{Err: fmt.Errorf("%w; and again in a temporary folder: %w", cacheErr, err)}
		f.fault.Note(err)
	}
	return made, err
}

// isLocalFailure also knows git's words for a full disk. A line that starts with "remote:" is about the server's.
func isLocalFailure(err error) bool {
	failed, isGit := errors.AsType[*gitError](err)
	if !isGit {
		return machine.Caused(err)
	}
	for line := range strings.Lines(strings.ToLower(failed.stderr)) {
		isFull := strings.Contains(line, "no space left on device") || strings.Contains(line, "quota exceeded")
		if isFull && !strings.Contains(line, "remote") {
			return true
		}
	}
	return false
}
