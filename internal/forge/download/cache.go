package download

import (
	"context"
	"os"
	"slices"
	"sync"
)

// What is kept of checkouts that no job is using.
const (
	maxIdle      = 16
	maxIdleBytes = 1 << 30
)

// Cache keeps recent checkouts, since alerts come in bursts for the same commit. It is safe for concurrent use.
type Cache struct {
	// Dir holds the checkouts.
	Dir string
	// MaxBytes is the most that one commit's files may take.
	MaxBytes int64

	mu sync.Mutex
	// idle runs from the least to the most recently used.
	idle []folder
}

type folder struct {
	repo        int64
	commit, dir string
	size        int64
}

// Get lends a folder with the commit's files. The caller must change nothing in it, and must call release.
func (c *Cache) Get(
	ctx context.Context, repo int64, from Source, commit string,
) (dir string, release func(), err error) {
	f, ok := c.take(repo, commit)
	if !ok {
		if f.dir, err = os.MkdirTemp(c.Dir, "checkout-"); err != nil {
			return "", nil, err
		}
		if f.size, err = write(ctx, from, commit, f.dir, c.MaxBytes); err != nil {
			_ = os.RemoveAll(f.dir)
			return "", nil, err
		}
	}
	return f.dir, func() {
		for _, old := range c.keep(f) {
			_ = os.RemoveAll(old.dir)
		}
	}, nil
}

func (c *Cache) take(repo int64, commit string) (folder, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, f := range c.idle {
		if f.repo == repo && f.commit == commit {
			c.idle = slices.Delete(c.idle, i, i+1)
			return f, true
		}
	}
	return folder{repo: repo, commit: commit}, false
}

// keep returns the folders that must make room.
func (c *Cache) keep(f folder) (evicted []folder) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, f)
	var total int64
	for _, f := range c.idle {
		total += f.size
	}
	for len(c.idle) > maxIdle || total > maxIdleBytes {
		evicted, total = append(evicted, c.idle[0]), total-c.idle[0].size
		c.idle = slices.Delete(c.idle, 0, 1)
	}
	return evicted
}
