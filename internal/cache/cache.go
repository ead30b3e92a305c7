package cache

import (
	"context"
	"sync"
	"sync/atomic"
)

// Map holds one computed result for each key. The zero value is ready for use, and must not be copied after that.
type Map[K comparable, V any] struct{ entries sync.Map }

type entry[V any] struct {
	lock  chan struct{} // a channel, so that a caller can stop waiting when its context ends
	known atomic.Bool
	value V
	err   error
}

// Get returns the key's result, and calls compute if there is none yet. Callers that ask meanwhile wait for that call,
// or until their own context ends.
//
// An error is kept like a value, unless ctx had ended when compute returned it. Then it says nothing about the key:
// this caller gets the context's error, and the next one computes again.
func (m *Map[K, V]) Get(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	e := m.entry(key)
	if e.known.Load() {
		return e.value, e.err
	}
	if err := e.acquire(ctx); err != nil {
		var none V
		return none, err
	}
	defer func() { <-e.lock }()
	if e.known.Load() {
		return e.value, e.err
	}
	value, err := compute()
	if err != nil && ctx.Err() != nil {
		return value, ctx.Err()
	}
	e.value = value
	e.err = err
	e.known.Store(true)
	return value, err
}

// Value is Get for a computation that can neither fail nor be cancelled.
func (m *Map[K, V]) Value(key K, compute func() V) V {
	value, _ := m.Get(context.Background(), key, func() (V, error) { return compute(), nil })
	return value
}

func (m *Map[K, V]) entry(key K) *entry[V] {
	stored, found := m.entries.Load(key)
	if !found {
		stored, _ = m.entries.LoadOrStore(key, &entry[V]{lock: make(chan struct{}, 1)})
	}
	return stored.(*entry[V])
}

// acquire takes a free lock even if ctx has ended, since select would choose between the two at random.
func (e *entry[V]) acquire(ctx context.Context) error {
	select {
	case e.lock <- struct{}{}:
		return nil
	default:
	}
	select {
	case e.lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
