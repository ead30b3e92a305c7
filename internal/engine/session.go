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
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/config/baseline"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/discover"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source"
)

// Session scans one checkout, and then that checkout with edits, rendering again only what an edit reaches.
type Session struct {
	// Tree stays open after Close, because reports quote from it. The runtime releases it.
	Tree *source.Tree

	opts     Options
	settings config.Config
	known    *needs.Knowledge
	accepted baseline.Accepted
	loader   *discover.Loader
	*rendering
	// firstPlays holds the worlds of the first tree that was judged, by name.
	firstPlays map[string]diagnose.World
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
	tree, err := openTree(opts)
	if err != nil {
		return nil, err
	}
	s := &Session{Tree: tree, opts: opts}
	if err := s.readSettings(); err != nil {
		return nil, err
	}
	var earlier *discover.Loader
	if opts.Earlier != nil {
		s.rendering = opts.Earlier.rendering
		earlier = opts.Earlier.loader
	} else if err := s.startRendering(); err != nil {
		return nil, err
	}
	s.loader = discover.New(discover.Options{
		Renderer: s.renderer, Runner: s.runner, Fetcher: s.fetcher, Store: s.store,
		Config: s.settings, RepoURLs: opts.RepoURLs, Roots: opts.Roots, ArgoVersion: opts.ArgoVersion,
		Evidence: opts.Evidence, Progress: opts.Progress, Earlier: earlier,
	})
	return s, nil
}

func openTree(opts Options) (*source.Tree, error) {
	if opts.Earlier != nil {
		return opts.Earlier.Tree.Lend(), nil
	}
	tree, err := source.Open(cmp.Or(opts.Dir, "."))
	if err == nil && len(opts.Borrowed) > 0 {
		tree = tree.With(opts.Borrowed)
	}
	return tree, err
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
	result, err := s.Judge(s.Tree, repo)
	if err == nil && len(result.Report.Findings) > 0 {
		result.Report.Secrets = secretValues(repo)
	}
	return result, err
}
