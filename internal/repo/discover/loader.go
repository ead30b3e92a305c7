package discover

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/cache"
	"github.com/syncmend/syncmend/internal/cache/store"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
	"github.com/syncmend/syncmend/internal/repo/argoconfig"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source"
)

const (
	// MaxDepth is how many generations of Applications and ApplicationSets are followed.
	MaxDepth = 32
	// MaxApps is the most Applications and ApplicationSets that are followed in one world.
	MaxApps = 20_000
)

// Options configures a Loader. Only Renderer is required.
type Options struct {
	Renderer *render.Renderer
	// Runner runs Jobs. Nil means in this process.
	Runner worker.Runner
	// Fetcher gets the other repos and revisions that git generators read. Nil means none.
	Fetcher render.Fetcher
	// Store keeps the replies of Jobs for later runs. It may be nil.
	Store  *store.Store
	Config config.Config
	// RepoURLs name the repo. Empty means its git remotes, else whatever its Applications imply.
	RepoURLs []string
	// Roots and ArgoVersion outrank those of Config.
	Roots       []string
	ArgoVersion string
	Evidence    []model.Evidence
	Progress    func(message string)
	// Earlier may be a Loader whose options differ only in Roots and Evidence. What it has read is not read again.
	Earlier *Loader
}

// Loader loads one checkout, with any edits laid over it. It remembers what it has read, so that loading again costs
// only what the edits change. It is safe for concurrent use.
type Loader struct {
	opts Options
	*memory
	// expansions are no part of the memory, because a set may make the apps that the evidence names.
	expansions source.Memo[expansionKey, appset.Result]
}

// memory holds what depends on neither the roots nor the evidence.
type memory struct {
	runner    worker.Runner
	files     cache.Map[fileKey, *file]
	nameHints cache.Map[string, nameHint]
	specs     cache.Map[*model.Object, argo.Spec]
	renders   source.Memo[renderKey, render.Result]
}

// Jobs are the worker jobs that a Loader runs.
func Jobs() worker.Jobs {
	jobs := appset.Jobs()
	maps.Copy(jobs, argoconfig.Jobs())
	return jobs
}

// New returns a Loader.
func New(opts Options) *Loader {
	if opts.Runner == nil {
		opts.Runner = Jobs()
	}
	if opts.Progress == nil {
		opts.Progress = func(string) {}
	}
	if opts.ArgoVersion != "" {
		opts.Config.ArgoCD.Version = opts.ArgoVersion
	}
	if len(opts.Roots) == 0 {
		opts.Roots = opts.Config.Roots
	}
	if opts.Earlier != nil {
		return &Loader{opts: opts, memory: opts.Earlier.memory}
	}
	return &Loader{opts: opts, memory: &memory{runner: &rememberingRunner{runner: opts.Runner, store: opts.Store}}}
}

// load is the state of one call of Load.
type load struct {
	*Loader
	tree   *source.Tree
	roots  []string
	index  *index
	repo   *identity
	notes  []model.Note
	layout *layout
	// unedited names the apps that are rendered from the earlier tree.
	unedited map[string]bool
	earlier  *source.Tree
	// passedOver are the apps of candidates that were not taken as roots, and why.
	passedOver []leftOut
	// notedUnused holds the files and folders that a note already calls unused.
	notedUnused map[string]bool

	fetching sync.Mutex
	fetched  map[string]*source.Tree
}

// Load finds and renders everything in tree. A repo with no Application has no worlds, and is no error.
func (l *Loader) Load(ctx context.Context, tree *source.Tree) (*model.Repo, error) {
	return l.LoadExcept(ctx, tree, nil, nil)
}

// LoadExcept is Load, but renders the apps of some names from an earlier tree. That spares rendering all that share a
// chart for each edit that is only being tried.
func (l *Loader) LoadExcept(
	ctx context.Context, tree, earlier *source.Tree, unedited map[string]bool,
) (*model.Repo, error) {
	if l.opts.ArgoVersion != "" {
		if _, err := config.ParseVersion(l.opts.ArgoVersion); err != nil {
			return nil, fmt.Errorf("the Argo CD version: %w", err)
		}
	}
	roots, err := checkRoots(tree, l.opts.Roots)
	if err != nil {
		return nil, err
	}
	ld := &load{
		Loader: l, tree: tree, earlier: earlier, unedited: unedited, roots: roots, fetched: map[string]*source.Tree{},
	}
	defer ld.closeFetched()
	if ld.index, err = l.scan(ctx, tree); err != nil {
		return nil, err
	}
	ld.repo = newIdentity(tree, l.opts)
	ld.layout = newLayout(ld.index)
	topApps, err := ld.findRoots(ctx)
	if err != nil {
		return nil, err
	}
	worlds, err := ld.buildWorlds(ctx, groupIntoWorlds(topApps))
	if err != nil {
		return nil, err
	}
	if err := ld.findMoves(ctx, worlds); err != nil {
		return nil, err
	}
	ld.noteLeftOut(worlds)
	return &model.Repo{Worlds: worlds, URLs: ld.repo.urls(), Notes: append(ld.repo.notes(), ld.notes...)}, nil
}

func checkRoots(tree *source.Tree, given []string) ([]string, error) {
	if len(given) == 0 {
		return []string{"."}, nil
	}
	roots := make([]string, len(given))
	for i, root := range given {
		if inside, err := filepath.Rel(tree.Dir(), root); err == nil && filepath.IsAbs(root) {
			root = inside
		}
		roots[i] = path.Clean(filepath.ToSlash(root))
		if !tree.IsDir(roots[i]) && !tree.IsFile(roots[i]) {
			return nil, fmt.Errorf("the root %q is not a file or folder inside the scanned folder", given[i])
		}
	}
	return roots, nil
}

// within reports whether name is dir or under it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

func (ld *load) inRoots(name string) bool {
	return slices.ContainsFunc(ld.roots, func(root string) bool { return within(name, root) })
}

func noteAt(at model.Location, format string, args ...any) model.Note {
	note := model.Note{Message: fmt.Sprintf(format, args...)}
	if at.File != "" {
		note.Location = &at
	}
	return note
}

func (ld *load) note(at model.Location, format string, args ...any) {
	ld.addNote(noteAt(at, format, args...))
}

func (ld *load) addNote(note model.Note) {
	same := func(n model.Note) bool {
		return n.Message == note.Message && (n.Location == nil || note.Location == nil || *n.Location == *note.Location)
	}
	if !slices.ContainsFunc(ld.notes, same) {
		ld.notes = append(ld.notes, note)
	}
}

func locationOf(object *model.Object) model.Location {
	return model.Location{File: object.Origin.File, Line: object.Origin.Line}
}

// mapParallel keeps the order of items.
// It runs more than there are cores because some of the work waits for the network.
func mapParallel[T, R any](ctx context.Context, items []T, do func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(8, 2*runtime.GOMAXPROCS(0)))
	for i, item := range items {
		group.Go(func() (err error) {
			if err = groupCtx.Err(); err == nil {
				results[i], err = do(groupCtx, item)
			}
			return err
		})
	}
	return results, group.Wait()
}
