package discover

import (
	"context"
	"crypto/sha256"

	"github.com/syncmend/syncmend/internal/cache"
	"github.com/syncmend/syncmend/internal/cache/store"
	"github.com/syncmend/syncmend/internal/repo/worker"
)

type digest = [sha256.Size]byte

// rememberingRunner answers a request that it has seen before. For one run it keeps failures too, since a job that ran
// into a limit would take as long again.
type rememberingRunner struct {
	runner  worker.Runner
	store   *store.Store
	replies cache.Map[jobKey, []byte]
}

type jobKey struct {
	job     string
	request digest
}

func (r *rememberingRunner) Run(ctx context.Context, job string, request []byte) ([]byte, error) {
	key := jobKey{job, sha256.Sum256(request)}
	return r.replies.Get(ctx, key, func() (reply []byte, err error) {
		// These jobs read nothing but their request.
		storeKey := sha256.Sum256(append(key.request[:], job...))
		take := func(kept []byte) bool {
			reply = kept
			return true
		}
		if r.store.Find(storeKey, take) {
			return reply, nil
		}
		if reply, err = r.runner.Run(ctx, job, request); err == nil {
			r.store.Add(storeKey, reply)
		}
		return reply, err
	})
}
