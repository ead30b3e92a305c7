package checkout

import (
	"context"
	"maps"
	"slices"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/source"
)

// The most revisions that one diagnosis looks up, and the most other branches that it downloads.
const (
	maxLookups  = 40
	maxBranches = 10
)

// View is a commit's files, with what a scan must know of the repo's other branches.
type View struct {
	Dir      string
	Branches remote.Branches
	Borrowed map[string][]byte
}

// Into returns options that scan the view.
func (v View) Into(opts engine.Options) engine.Options {
	opts.Dir = v.Dir
	opts.Branches = v.Branches
	opts.Borrowed = v.Borrowed
	return opts
}

// Repo diagnoses any branch of a repository on a forge, with each app rendered from the branch that it tracks.
// It serves one run, and is not safe for concurrent use.
type Repo struct {
	Forge forge.Forge
	// DefaultBranch is read from the forge if it is empty.
	DefaultBranch string
	// Files returns the folder to scan at a commit.
	Files func(ctx context.Context, commit string) (string, error)
	Scan  func(context.Context, View, incident.Query) (*incident.Diagnosis, error)

	// defaultDir and defaultLayout are read once, when another branch needs them.
	defaultDir    string
	defaultLayout incident.Layout
}

// At diagnoses a commit as the head of a branch. An empty branch is the default one.
func (r *Repo) At(branch, commit string) incident.Diagnoser {
	return func(ctx context.Context, query incident.Query) (*incident.Diagnosis, error) {
		dir, err := r.Files(ctx, commit)
		if err != nil {
			return nil, err
		}
		view, err := r.View(ctx, branch, dir)
		if err != nil {
			return nil, err
		}
		if query.OneBranch {
			return r.Scan(ctx, view, query)
		}
		return r.scanWithTrackedBranches(ctx, view, query)
	}
}

// View says how to scan a folder that stands for a branch. If the default branch has apps that track that branch, it is
// an environment, whose Applications come from the default branch. Any other branch stands for the default one too.
func (r *Repo) View(ctx context.Context, branch, dir string) (View, error) {
	if r.DefaultBranch == "" {
		repo, err := r.Forge.Repo(ctx)
		if err != nil {
			return View{}, err
		}
		r.DefaultBranch = repo.DefaultBranch
	}
	view := View{Dir: dir, Branches: remote.Branches{WorkTree: []string{r.DefaultBranch}, Folders: map[string]string{}}}
	if branch == "" || branch == r.DefaultBranch {
		return view, nil
	}
	if err := r.readDefault(ctx); err != nil {
		return view, err
	}
	if !slices.Contains(r.defaultLayout.Reads, branch) {
		view.Branches.WorkTree = append(view.Branches.WorkTree, branch)
		return view, nil
	}
	view.Branches.WorkTree = []string{branch}
	view.Branches.Folders["HEAD"] = r.defaultDir
	view.Branches.Folders[r.DefaultBranch] = r.defaultDir
	var err error
	view.Borrowed, err = missingFiles(dir, r.defaultDir, append(r.defaultLayout.RootFiles, config.FileName))
	return view, err
}

func (r *Repo) readDefault(ctx context.Context) error {
	if r.defaultDir != "" {
		return nil
	}
	head, err := r.Forge.Head(ctx, r.DefaultBranch)
	if err != nil {
		return err
	}
	dir, err := r.Files(ctx, head)
	if err != nil {
		return err
	}
	view := View{Dir: dir, Branches: remote.Branches{WorkTree: []string{r.DefaultBranch}}}
	found, err := r.Scan(ctx, view, incident.Query{LayoutOnly: true})
	if err != nil {
		return err
	}
	r.defaultDir = dir
	r.defaultLayout = found.Layout
	return nil
}

// missingFiles reads those of the named files that one folder has and another lacks.
func missingFiles(lacking, having string, names []string) (map[string][]byte, error) {
	here, err := source.Open(lacking)
	if err != nil {
		return nil, err
	}
	defer here.Close()
	there, err := source.Open(having)
	if err != nil {
		return nil, err
	}
	defer there.Close()
	missing := map[string][]byte{}
	for _, name := range names {
		if data, err := there.ReadFile(name); err == nil && !here.IsFile(name) {
			missing[name] = data
		}
	}
	return missing, nil
}

// scanWithTrackedBranches scans again for as long as it meets new branches, since one may define apps that track
// another.
func (r *Repo) scanWithTrackedBranches(
	ctx context.Context, view View, query incident.Query,
) (*incident.Diagnosis, error) {
	known := slices.Concat(view.Branches.WorkTree, slices.Collect(maps.Keys(view.Branches.Folders)), []string{"HEAD"})
	var added []string
	for {
		diagnosis, err := r.Scan(ctx, view, query)
		if err != nil {
			return nil, err
		}
		if diagnosis.Report == nil {
			// The app may be defined on a branch that has yet to be read.
			whole, err := r.Scan(ctx, view, incident.Query{LayoutOnly: true, Roots: query.Roots})
			if err != nil {
				return nil, err
			}
			diagnosis.Layout = whole.Layout
		}
		viewChanged := false
		for _, revision := range diagnosis.Layout.Reads {
			if slices.Contains(known, revision) || len(known) > maxLookups || len(added) == maxBranches {
				continue
			}
			known = append(known, revision)
			found, err := r.addBranch(ctx, view, revision)
			switch {
			case err != nil:
				return nil, err
			case found:
				added = append(added, revision)
				viewChanged = true
			case slices.Contains(remote.UsualDefaults(), revision) && slices.Contains(view.Branches.WorkTree, r.DefaultBranch):
				// With no such branch the name means the default one, as in a copy of a repo.
				view.Branches.WorkTree = append(view.Branches.WorkTree, revision)
				viewChanged = true
			}
		}
		if !viewChanged {
			diagnosis.Layout.Branches = sortedSet(added)
			return diagnosis, nil
		}
	}
}

// addBranch reports whether the revision is a branch.
func (r *Repo) addBranch(ctx context.Context, view View, revision string) (bool, error) {
	head, err := incident.HeadOf(ctx, r.Forge, revision)
	if head == "" || err != nil {
		return false, err
	}
	view.Branches.Folders[revision], err = r.Files(ctx, head)
	return true, err
}
