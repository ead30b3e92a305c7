package discover

import (
	"context"
	"crypto/sha256"

	"github.com/syncmend/syncmend/internal/cache"
	"github.com/syncmend/syncmend/internal/repo/worker"
)

type digest = [sha256.Size]byte

// rememberingRunner answers a request that it has seen before. It keeps failures too, since a job that ran into a limit
// would take as long again.
type rememberingRunner struct {
	runner  worker.Runner
	replies cache.Map[jobKey, []byte]
}

type jobKey struct {
	job     string
	request digest
}

func (r *rememberingRunner) Run(ctx context.Context, job string, request []byte) ([]byte, error) {
	return r.replies.Get(ctx, jobKey{job, sha256.Sum256(request)}, func() ([]byte, error) {
		return r.runner.Run(ctx, job, request)
	})
}
