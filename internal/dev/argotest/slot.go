package argotest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// slots is how many clusters may run on a machine at once. Each takes about 1 GB and most of a core.
const slots = 2

// takeSlot waits for one of the lock files that all test binaries share.
func takeSlot(ctx context.Context) (release func(), err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(cache, "syncmend-test")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	// It queues at every file. One that only looked now and then would never get ahead of those that queue.
	ctx, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	taken := make(chan *os.File)
	failed := make(chan error, slots)
	for slot := 1; slot <= slots; slot++ {
		go func() {
			file, err := openLocked(filepath.Join(dir, fmt.Sprintf("cluster-%d.lock", slot)))
			if err != nil {
				failed <- err
				return
			}
			select {
			case taken <- file:
			case <-ctx.Done():
				_ = file.Close()
			}
		}()
	}
	select {
	case file := <-taken:
		return func() { _ = file.Close() }, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// TakeSlot holds the place of one cluster until the test ends. See Options.HasSlot.
func TakeSlot(t testing.TB) {
	t.Helper()
	release, err := takeSlot(t.Context())
	testtool.Must(t, err)
	t.Cleanup(release)
}
