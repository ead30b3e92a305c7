package remote

import (
	"context"
	"sync"
)

// flights does each piece of work once and remembers the result. The zero value is ready for use.
type flights[T any] struct {
	mu    sync.Mutex
	calls map[string]*flight[T]
}

type flight[T any] struct {
	done      chan struct{}
	value     T
	err       error
	abandoned bool
}

// do runs work unless another caller has. Work that its caller cancelled is left for the next caller to do again.
func (g *flights[T]) do(ctx context.Context, key string, work func() (T, error)) (T, error) {
	for {
		g.mu.Lock()
		call, started := g.calls[key]
		if !started {
			if g.calls == nil {
				g.calls = map[string]*flight[T]{}
			}
			call = &flight[T]{done: make(chan struct{})}
			g.calls[key] = call
		}
		g.mu.Unlock()
		if !started {
			return g.lead(ctx, key, call, work)
		}
		select {
		case <-call.done:
			if !call.abandoned {
				return call.value, call.err
			}
		case <-ctx.Done():
			var none T
			return none, ctx.Err()
		}
	}
}

func (g *flights[T]) lead(ctx context.Context, key string, call *flight[T], work func() (T, error)) (T, error) {
	defer close(call.done)
	call.value, call.err = work()
	if call.err != nil && ctx.Err() != nil {
		call.abandoned, call.err = true, ctx.Err()
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.calls, key)
	}
	return call.value, call.err
}
