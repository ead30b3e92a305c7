package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// inputFlags say which repo to read and how. Every command that takes a DIR has them.
type inputFlags struct {
	engine        engine.Options
	checkouts     []string
	level         string
	quiet         bool
	noRenderCache bool
	evidence      evidenceFlags
}

func (f *inputFlags) addRepoFlags(cmd *cobra.Command) {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return fmt.Errorf("%s takes one folder, but got %d: %s", cmd.Name(), len(args), strings.Join(args, " "))
		}
		return nil
	}
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.engine.Apps, "app", nil, "only the app of this `NAME` and what it waits for (repeatable)")
	flags.StringArrayVar(&f.engine.Worlds, "world", nil, "only the world of this `NAME` (repeatable)")
	flags.StringArrayVar(&f.engine.Roots, "root", nil,
		"look for Applications only under `PATH`, relative to DIR (repeatable)")
	flags.StringArrayVar(&f.engine.RepoURLs, "repo-url", nil,
		"the `URL` by which Applications name this repo (repeatable; default: the git remotes)")
	flags.StringArrayVar(&f.checkouts, "checkout", nil,
		"read another repo from a local folder, given as `URL=DIR` (repeatable)")
	flags.StringVar(&f.engine.ArgoVersion, "argocd-version", "",
		"the `VERSION` of Argo CD, such as 3.2 (default: found in the repo)")
	flags.BoolVar(&f.engine.Offline, "offline", false, "fetch nothing: render from the cache and the catalog only")
	flags.StringVar(&f.engine.CacheDir, "cache-dir", "",
		"keep renders and fetched charts and repos in `DIR` (default: the user's cache folder)")
	flags.BoolVar(&f.noRenderCache, "no-render-cache", false, "render everything anew, and keep no render")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress")
	_ = cmd.MarkFlagDirname("root")
	_ = cmd.MarkFlagDirname("cache-dir")
}

// addDiagnosisFlags adds the flags that decide which findings matter.
func (f *inputFlags) addDiagnosisFlags(cmd *cobra.Command) {
	f.addRepoFlags(cmd)
	f.evidence.add(cmd)
	f.addLevel(cmd)
	cmd.Flags().StringVar(&f.engine.Baseline, "baseline", "", "accept the findings that `FILE` lists")
}

func (f *inputFlags) addLevel(cmd *cobra.Command) {
	addChoice(cmd, &f.level, "level", "the weakest verdict that fails a scan and that fix patches (default blocks)",
		string(model.Blocks), string(model.Latches), string(model.Heals))
}

// options checks the flags and gathers the evidence.
func (f *inputFlags) options(cmd *cobra.Command, args []string) (engine.Options, error) {
	opts := f.engine
	opts.Dir = "."
	opts.Level = model.Verdict(f.level)
	opts.Isolate = true
	if !f.noRenderCache {
		opts.RenderCache = renderCache(cmd.Context(), opts.CacheDir)
	}
	if len(args) > 0 {
		opts.Dir = args[0]
	}
	err := requireFolder(opts.Dir)
	if err == nil {
		opts.Checkouts, err = parseCheckouts(f.checkouts)
	}
	if err != nil {
		return opts, err
	}
	found, err := f.evidence.gather(cmd, opts.Apps)
	opts.Evidence = found.Apps
	opts.Snapshot = found.Snapshot
	return opts, err
}

func parseCheckouts(pairs []string) (map[string]string, error) {
	checkouts := map[string]string{}
	for _, pair := range pairs {
		url, dir, _ := strings.Cut(pair, "=")
		if url == "" || dir == "" {
			return nil, errors.New("--checkout takes URL=DIR, such as https://github.com/example/charts.git=../charts")
		}
		abs, err := filepath.Abs(dir)
		if err := cmp.Or(requireFolder(dir), err); err != nil {
			return nil, fmt.Errorf("--checkout: %w", err)
		}
		checkouts[url] = abs
	}
	return checkouts, nil
}

func requireFolder(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the folder %q doesn't exist", dir)
	case err != nil:
		return fmt.Errorf("can't read the folder %q: %w", dir, source.WithoutPath(err))
	case !info.IsDir():
		return fmt.Errorf("%q is a file: give the repo's top folder, and --root to look in a part of it", dir)
	default:
		return nil
	}
}
