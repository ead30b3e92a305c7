package discover

import (
	"context"
	"crypto/sha256"
	"sync"

	"github.com/syncmend/syncmend/internal/repo/worker"
)

type digest = [sha256.Size]byte

// memo remembers results. Two callers that miss at once both compute, and both get the first result.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	if known, ok := m.results.Load(key); ok {
		return known.(V), nil
	}
	value, err := compute()
	if err != nil {
		return value, err
	}
	first, _ := m.results.LoadOrStore(key, value)
	return first.(V), nil
}

// rememberingRunner answers a request that it has seen before. It keeps failures too, since a job that ran into a limit
// would take as long again.
type rememberingRunner struct {
	runner  worker.Runner
	replies memo[jobKey, jobReply]
}

type jobKey struct {
	job     string
	request digest
}

type jobReply struct {
	data []byte
	err  error
}

func (r *rememberingRunner) Run(ctx context.Context, job string, request []byte) ([]byte, error) {
	reply, err := r.replies.get(jobKey{job, sha256.Sum256(request)}, func() (jobReply, error) {
		data, err := r.runner.Run(ctx, job, request)
		return jobReply{data, err}, ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return reply.data, reply.err
}
