package repair

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
)

// Result is a scan whose findings have their fixes, and the scan of the tree with all patches laid over it.
type Result struct {
	Before *engine.Result
	After  *engine.Result
}

// Fix scans the repo and gives every finding a fix. It writes nothing.
func Fix(ctx context.Context, opts engine.Options) (*Result, error) {
	session, err := engine.Open(opts)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	before, err := session.Scan(ctx)
	if err != nil {
		return nil, err
	}
	r := &repairer{session: session, before: before, known: strengths(before), pins: edit.NewPins(before.Tree)}
	var patches []*patch
	for _, ruling := range before.Rulings {
		if isPatched(ruling) {
			continue // by the patch of an earlier finding
		}
		if opts.Progress != nil && ruling.Decision == engine.Patch {
			opts.Progress("mending " + ruling.Fault.App.Name)
		}
		if found := r.fix(ctx, ruling); found != nil {
			patches = append(patches, found)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	all, err := r.merge(ctx, patches)
	if err != nil {
		return nil, err
	}
	before.Report.Edits = edit.WithoutLinks(before.Tree, r.edits(all.state))
	return &Result{Before: before, After: all.state}, nil
}

// repairer holds what every patch of one run is checked against.
type repairer struct {
	session *engine.Session
	before  *engine.Result
	// known gives the strength of each fault that the checkout has.
	known map[faultKey]int
	pins  edit.Pins
}

func isPatched(ruling *engine.Ruling) bool {
	return ruling.Finding.Fix != nil && ruling.Finding.Fix.State == model.Patch
}

// fix gives a finding its patch and returns that, or gives it advice.
func (r *repairer) fix(ctx context.Context, ruling *engine.Ruling) *patch {
	isDue := ruling.Decision == engine.Patch || ruling.Decision == engine.PatchIfShared
	if !isDue || rules.CureOf(ruling.Fault).Plans == nil {
		r.advise(ruling, nil)
		return nil
	}
	found, err := r.cure(ctx, r.before, ruling.Fault, ruling.Twins)
	if err != nil {
		r.advise(ruling, err)
		return nil
	}
	if ruling.Decision == engine.PatchIfShared && !r.curesEveryWorld(found) {
		r.advise(ruling, nil)
		return nil
	}
	found.ruling = ruling
	ruling.Finding.Actionable = true
	r.describe(found)
	return found
}

func (r *repairer) curesEveryWorld(found *patch) bool {
	return !slices.ContainsFunc(r.before.Rulings, func(other *engine.Ruling) bool {
		return other.Decision == engine.PatchIfShared && !r.isGone(found.state, other)
	})
}

// merge lays all patches over one tree. Those that edit different files and get on are simply joined. The others are
// planned again on top of the rest.
func (r *repairer) merge(ctx context.Context, patches []*patch) (*patch, error) {
	switch len(patches) {
	case 0:
		return &patch{state: r.before}, nil
	case 1:
		return patches[0], nil
	}
	all, rest, err := r.joinDisjoint(ctx, patches)
	if err != nil {
		return nil, err
	}
	for _, alone := range rest {
		pending := r.remaining(all.state, alone.ruling.Fault)
		if pending == nil {
			continue
		}
		next, err := r.cure(ctx, all.state, pending, nil)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			r.withdraw(alone, err)
		default:
			all = next
		}
	}
	return all, nil
}

func (r *repairer) joinDisjoint(ctx context.Context, patches []*patch) (all *patch, rest []*patch, err error) {
	files := map[string][]byte{}
	for _, alone := range patches {
		edits := r.edits(alone.state)
		if slices.ContainsFunc(edits, func(e model.Edit) bool { return files[e.Path] != nil }) {
			continue
		}
		for _, e := range edits {
			files[e.Path] = e.After
		}
	}
	tree := r.before.Tree.With(files)
	repo, err := r.session.Load(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	state, err := r.session.Judge(tree, repo)
	if err != nil {
		return nil, nil, err
	}
	if r.firstNew(state) != nil {
		return patches[0], patches[1:], nil
	}
	return &patch{state: state}, patches, nil
}

// withdraw takes back a patch that works alone and not together with the others.
func (r *repairer) withdraw(alone *patch, why error) {
	for _, ruling := range r.before.Rulings {
		if ruling == alone.ruling || slices.Contains(alone.alsoCures, ruling.Fault.ID) {
			ruling.Finding.Fix = nil
			r.advise(ruling, errors.Join(errConflict, why))
		}
	}
}

// edits lists the files in which a state differs from the checkout.
func (r *repairer) edits(state *engine.Result) []model.Edit {
	var edits []model.Edit
	for path, after := range state.Tree.Overlay() {
		before, err := r.before.Tree.ReadFile(path)
		if err != nil || !slices.Equal(before, after) {
			edits = append(edits, model.Edit{Path: path, Before: before, After: after})
		}
	}
	slices.SortFunc(edits, func(a, b model.Edit) int { return strings.Compare(a.Path, b.Path) })
	return edits
}
