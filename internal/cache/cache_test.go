package cache

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEachKeyIsComputedOnce(t *testing.T) {
	var squares Map[int, int]
	var calls atomic.Int32
	var group sync.WaitGroup
	for i := range 60 {
		group.Go(func() {
			key := i % 3
			if got := squares.Value(key, func() int { calls.Add(1); return key * key }); got != key*key {
				t.Errorf("key %d: got %d", key, got)
			}
		})
	}
	group.Wait()
	if calls.Load() != 3 {
		t.Errorf("computed %d times, want 3", calls.Load())
	}
}

func TestAnErrorIsKept(t *testing.T) {
	var m Map[string, int]
	refused := errors.New("refused")
	for _, result := range []error{refused, nil} {
		if _, err := m.Get(t.Context(), "k", func() (int, error) { return 0, result }); !errors.Is(err, refused) {
			t.Errorf("got %v, want the first error", err)
		}
	}
}

func TestCancelledWorkIsDoneAgain(t *testing.T) {
	var m Map[string, int]
	ctx, cancel := context.WithCancel(t.Context())
	_, err := m.Get(ctx, "k", func() (int, error) { cancel(); return 0, errors.New("killed") })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	if got, err := m.Get(t.Context(), "k", func() (int, error) { return 2, nil }); got != 2 || err != nil {
		t.Errorf("got %d, %v, want 2", got, err)
	}
}

func TestACallerStopsWaitingWhenItsContextEnds(t *testing.T) {
	var m Map[string, int]
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	m.Value("k", func() int {
		if _, err := m.Get(ended, "k", func() (int, error) { return 2, nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the context's error", err)
		}
		return 1
	})
	if got := m.Value("k", func() int { return 3 }); got != 1 {
		t.Errorf("got %d, want 1", got)
	}
}

func TestAPanicLeavesTheKeyFree(t *testing.T) {
	var m Map[string, int]
	func() {
		defer func() { _ = recover() }()
		m.Value("k", func() int { panic("broken") })
	}()
	if got := m.Value("k", func() int { return 1 }); got != 1 {
		t.Errorf("got %d, want 1", got)
	}
}
