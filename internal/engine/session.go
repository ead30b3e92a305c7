package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"

	"github.com/syncmend/syncmend/internal/analysis/diagnose"
	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/cache/store"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/config/baseline"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/discover"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source"
)

const ballastSize = 48 << 20

// Session scans one checkout, and then that checkout with edits, rendering again only what an edit reaches.
type Session struct {
	// Tree stays open after Close, because reports quote from it. The runtime releases it.
	Tree *source.Tree

	opts               Options
	settings           config.Config
	known              *needs.Knowledge
	accepted           baseline.Accepted
	loader             *discover.Loader
	pool               *worker.Pool
	fetcher            *remote.Fetcher
	runner             *guardedRunner
	store, sharedStore *store.Store
	// firstPlays holds the worlds of the first tree that was judged, by name.
	firstPlays map[string]diagnose.World
	// ballast is never touched, so it takes no memory. It keeps the collector from running while the heap is small.
	ballast []byte
}

func jobs() worker.Jobs {
	all := render.Jobs()
	maps.Copy(all, discover.Jobs())
	return all
}

// ServeWorker serves render jobs and exits if this process was started as a worker. Otherwise it returns at once.
func ServeWorker() { worker.Serve(jobs()) }

// Scan diagnoses the repo in opts.Dir.
func Scan(ctx context.Context, opts Options) (*Result, error) {
	session, err := Open(opts)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Scan(ctx)
}

// Open reads the settings. It renders nothing yet.
func Open(opts Options) (*Session, error) {
	tree, err := source.Open(cmp.Or(opts.Dir, "."))
	if err != nil {
		return nil, err
	}
	if len(opts.Borrowed) > 0 {
		tree = tree.With(opts.Borrowed)
	}
	s := &Session{Tree: tree, opts: opts}
	if err := s.readSettings(); err != nil {
		return nil, err
	}
	s.fetcher, err = remote.New(remote.Options{
		Offline: opts.Offline, CacheDir: opts.CacheDir, Checkouts: opts.Checkouts, Branches: opts.Branches,
		Hosted: opts.Hosted, AllowedNetworks: opts.AllowedNetworks, Progress: opts.Progress,
	})
	if err != nil {
		return nil, err
	}
	s.runner = &guardedRunner{runner: jobs()}
	if opts.Isolate {
		s.pool = worker.NewPool(worker.Limits{})
		s.runner.runner = s.pool
		s.ballast = make([]byte, ballastSize)
	}
	s.openStores()
	renderer := render.New(render.Options{
		Runner: s.runner, Fetcher: s.fetcher, Store: s.store, SharedStore: s.sharedStore, Branches: opts.Branches.WorkTree,
	})
	s.loader = discover.New(discover.Options{
		Renderer: renderer, Runner: s.runner, Fetcher: s.fetcher, Store: s.store,
		Config: s.settings, RepoURLs: opts.RepoURLs, Roots: opts.Roots, ArgoVersion: opts.ArgoVersion,
		Evidence: opts.Evidence, Progress: opts.Progress,
	})
	return s, nil
}

func (s *Session) readSettings() (err error) {
	if s.settings, err = config.Load(s.Tree, rules.IDs()...); err != nil {
		return err
	}
	if s.known, err = needs.Load(s.settings.Controllers, s.settings.External); err != nil {
		return err
	}
	name, read := s.opts.Baseline, os.ReadFile
	if name == "" {
		name, read = s.settings.Baseline, s.Tree.ReadFile
	}
	// The settings may name a baseline that has yet to be written.
	isUnwritten := s.opts.Baseline == "" && !s.Tree.IsFile(name)
	if name == "" || isUnwritten {
		return nil
	}
	data, err := read(name)
	if err != nil {
		return fmt.Errorf("can't read the baseline: %w", err)
	}
	s.accepted, err = baseline.Parse(name, data)
	return err
}

// Controllers are the operators that the repo's settings describe.
func (s *Session) Controllers() []model.Controller { return s.settings.Controllers }

// Close stops the workers, and tidies the caches.
func (s *Session) Close() {
	if s.pool != nil {
		s.pool.Close()
	}
	s.fetcher.Close()
	s.store.Close()
	s.sharedStore.Close()
}

// Load finds and renders the apps of the checkout, or of the checkout with edits.
func (s *Session) Load(ctx context.Context, tree *source.Tree) (*model.Repo, error) {
	return s.LoadExcept(ctx, tree, nil, nil)
}

// LoadExcept is Load, but leaves the apps of some names as an earlier tree renders them.
func (s *Session) LoadExcept(
	ctx context.Context, tree, earlier *source.Tree, unedited map[string]bool,
) (*model.Repo, error) {
	repo, err := s.loader.LoadExcept(ctx, tree, earlier, unedited)
	if fault := s.Fault(); fault != nil && ctx.Err() == nil {
		return nil, fault
	}
	return repo, err
}

// Scan diagnoses the checkout as it is.
func (s *Session) Scan(ctx context.Context) (*Result, error) {
	repo, err := s.Load(ctx, s.Tree)
	if err != nil {
		return nil, err
	}
	return s.Judge(s.Tree, repo)
}
