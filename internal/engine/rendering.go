package engine

import (
	"github.com/syncmend/syncmend/internal/cache/store"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/repo/worker"
)

const ballastSize = 48 << 20

// rendering is what fetches, renders and keeps renders. A session shares it with its Options.Earlier.
type rendering struct {
	renderer           *render.Renderer
	pool               *worker.Pool
	fetcher            *remote.Fetcher
	runner             *guardedRunner
	store, sharedStore *store.Store
	// ballast is never touched, so it takes no memory. It keeps the collector from running while the heap is small.
	ballast []byte
}

func (s *Session) startRendering() error {
	opts := s.opts
	fetcher, err := remote.New(remote.Options{
		Offline: opts.Offline, CacheDir: opts.CacheDir, Checkouts: opts.Checkouts, Branches: opts.Branches,
		Hosted: opts.Hosted, AllowedNetworks: opts.AllowedNetworks, Progress: opts.Progress,
	})
	if err != nil {
		return err
	}
	s.rendering = &rendering{fetcher: fetcher, runner: &guardedRunner{runner: jobs()}}
	if opts.Isolate {
		s.pool = worker.NewPool(worker.Limits{})
		s.runner.runner = s.pool
		s.ballast = make([]byte, ballastSize)
	}
	s.openStores()
	s.renderer = render.New(render.Options{
		Runner: s.runner, Fetcher: s.fetcher, Store: s.store, SharedStore: s.sharedStore, Branches: opts.Branches.WorkTree,
	})
	return nil
}

// Close stops the workers, and tidies the caches. An earlier session stays usable.
func (s *Session) Close() {
	isOwner := s.opts.Earlier == nil
	switch {
	case s.pool == nil:
	case isOwner:
		s.pool.Close()
	default:
		s.pool.StopIdle()
	}
	if isOwner {
		s.fetcher.Close()
	}
	s.store.Close()
	s.sharedStore.Close()
}
