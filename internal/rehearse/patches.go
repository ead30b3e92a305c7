package rehearse

import (
	"context"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/text"
)

// Fixer returns a repair.Fix that then rehearses each patch by itself, before and after. A patch that is refuted
// becomes advice. The result's After is still the scan of the tree with every patch. tools is as in Options.
func Fixer(tools string) func(context.Context, engine.Options) (*repair.Result, error) {
	return func(ctx context.Context, scan engine.Options) (*repair.Result, error) {
		return fix(ctx, Options{Options: scan, Tools: tools, Say: scan.Progress})
	}
}

func fix(ctx context.Context, opts Options) (*repair.Result, error) {
	r, err := open(opts)
	if err != nil {
		return nil, err
	}
	defer r.session.Close()
	fixed, err := repair.Fix(ctx, opts.Options)
	if err != nil {
		return nil, err
	}
	for _, cured := range byPatch(fixed.Before.Rulings) {
		shown, err := r.beforeAndAfter(ctx, fixed.Before, cured)
		if err != nil {
			return nil, fmt.Errorf("rehearse the patch for %s: %w", cured[0].Finding.App, err)
		}
		shown.record(fixed.Before.Report, cured)
	}
	return fixed, nil
}

// byPatch groups the rulings that one patch cures. No two patches edit one file.
func byPatch(rulings []*engine.Ruling) [][]*engine.Ruling {
	var groups [][]*engine.Ruling
	for _, ruling := range rulings {
		fix := ruling.Finding.Fix
		if fix == nil || len(fix.Edits) == 0 {
			continue
		}
		isSame := func(group []*engine.Ruling) bool { return group[0].Finding.Fix.Edits[0].Path == fix.Edits[0].Path }
		if at := slices.IndexFunc(groups, isSame); at >= 0 {
			groups[at] = append(groups[at], ruling)
		} else {
			groups = append(groups, []*engine.Ruling{ruling})
		}
	}
	return groups
}

func (r *rehearser) beforeAndAfter(ctx context.Context, scan *engine.Result, cured []*engine.Ruling) (pair, error) {
	lead := cured[0].Finding
	files := map[string][]byte{}
	for _, edit := range lead.Fix.Edits {
		files[edit.Path] = edit.After
	}
	tree := scan.Tree.With(files)
	repo, err := r.session.Load(ctx, tree)
	if err != nil {
		return pair{}, err
	}
	patched, err := r.session.Judge(tree, repo)
	if err != nil {
		return pair{}, err
	}
	boot := func(state *engine.Result, when string) (*Result, error) {
		staged := *r
		staged.Say = func(line string) {
			if r.Say != nil {
				r.Say("rehearsing " + lead.App + " " + when + " its patch: " + text.Shorten(line, 160))
			}
		}
		return staged.boot(ctx, state, lead.World, appsToBoot(cured), absentNeeds(scan))
	}
	var shown pair
	if shown.before, err = boot(scan, "without"); err != nil {
		return pair{}, err
	}
	shown.after, err = boot(patched, "with")
	return shown, err
}

// appsToBoot names the apps that a patch cures or changes, in the world and on the cluster of its first finding. An app
// for another cluster would be left out, or would take the place of this one's.
func appsToBoot(cured []*engine.Ruling) []string {
	lead := cured[0]
	var apps []string
	add := func(app, world, cluster string) {
		if world == lead.Finding.World && cluster == lead.Fault.App.Cluster {
			apps = append(apps, app)
		}
	}
	for _, ruling := range cured {
		add(ruling.Finding.App, ruling.Finding.World, ruling.Fault.App.Cluster)
	}
	for _, reached := range lead.Finding.Fix.Reach {
		add(reached.App, reached.World, reached.Cluster)
	}
	return apps
}
