package argotest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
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
	for slot := 0; ; slot++ {
		file, err := os.Create(filepath.Join(dir, fmt.Sprintf("cluster-%d.lock", slot%slots+1)))
		if err != nil {
			return nil, err
		}
		if tryLock(file) {
			return func() { _ = file.Close() }, nil
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), file.Close())
		case <-time.After(200 * time.Millisecond):
			_ = file.Close()
		}
	}
}
