package repair

import (
	"context"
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
	r := &repairer{
		session: session, before: before, known: strengths(before), pins: edit.NewPins(before.Tree),
		failures: map[*engine.Ruling]error{}, indexes: map[*engine.Result]faultIndex{},
	}
	patches, err := r.findPatches(ctx, opts.Progress)
	if err != nil {
		return nil, err
	}
	patches, after, err := r.merge(ctx, patches)
	if err != nil {
		return nil, err
	}
	r.describeAll(patches, after)
	for _, ruling := range before.Rulings {
		if !isPatched(ruling) {
			r.advise(ruling, r.failures[ruling])
		}
	}
	before.Report.Edits = r.edits(after.Tree.Overlay())
	if err := session.Fault(); err != nil {
		return nil, err
	}
	return &Result{Before: before, After: after}, nil
}

// repairer holds what every patch of one run is checked against.
type repairer struct {
	session *engine.Session
	before  *engine.Result
	// known gives the strength of each fault that the checkout has.
	known map[faultKey]int
	pins  edit.Pins
	// failures says why a ruling that was to be patched is not.
	failures map[*engine.Ruling]error
	indexes  map[*engine.Result]faultIndex
}

func isPatched(ruling *engine.Ruling) bool {
	return ruling.Finding.Fix != nil && ruling.Finding.Fix.State == model.Patch
}

// findPatches cures each ruling that is due, from the checkout as it is, unless an earlier patch has cured it.
func (r *repairer) findPatches(ctx context.Context, progress func(string)) ([]*patch, error) {
	due := slices.DeleteFunc(slices.Clone(r.before.Rulings), func(ruling *engine.Ruling) bool {
		isDue := ruling.Decision == engine.Patch || ruling.Decision == engine.PatchIfShared
		return !isDue || rules.CureOf(ruling.Fault).Plans == nil
	})
	patches := r.inBulk(ctx, due)
	covered := map[*engine.Ruling]bool{}
	for _, ruling := range union(patches...).leads {
		covered[ruling] = true
	}
	for _, ruling := range due {
		if covered[ruling] {
			continue
		}
		if progress != nil {
			progress("mending " + ruling.Fault.App.Name)
		}
		found, err := r.cure(ctx, &patch{state: r.before}, r.withoutCured(ruling, patches))
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			r.failures[ruling] = err
		case len(found.plans) > 0 && (ruling.Decision == engine.Patch || r.curesEveryWorld(found)):
			found.leads = []*engine.Ruling{ruling}
			covered[ruling] = true
			for _, other := range r.before.Rulings {
				if !covered[other] && needsCure(other) && r.isGone(found.state, other) {
					found.alsoCures = append(found.alsoCures, other)
					covered[other] = true
				}
			}
			patches = append(patches, found)
		}
	}
	return patches, context.Cause(ctx)
}

func needsCure(ruling *engine.Ruling) bool {
	return ruling.Fault.Strength() > model.Heals.Strength() || ruling.Fault.Curable
}

// withoutCured leaves out of a ruling the faults that other patches cure, so that no edit of it is needless.
func (r *repairer) withoutCured(ruling *engine.Ruling, patches []*patch) *engine.Ruling {
	faults := ruling.Faults()
	for _, p := range patches {
		if p.state != nil && len(faults) > 1 {
			faults = slices.DeleteFunc(faults, r.isCuredIn(p.state))
		}
	}
	if len(faults) == 0 {
		return ruling
	}
	rest := *ruling
	rest.Fault = faults[0]
	rest.Twins = faults[1:]
	return &rest
}

func (r *repairer) curesEveryWorld(found *patch) bool {
	return !slices.ContainsFunc(r.before.Rulings, func(other *engine.Ruling) bool {
		return other.Decision == engine.PatchIfShared && !r.isGone(found.state, other)
	})
}

// edits lists the files that differ from the checkout.
func (r *repairer) edits(files map[string][]byte) []model.Edit {
	var edits []model.Edit
	for path, after := range files {
		before, err := r.before.Tree.ReadFile(path)
		if err != nil || !slices.Equal(before, after) {
			edits = append(edits, model.Edit{Path: path, Before: before, After: after})
		}
	}
	slices.SortFunc(edits, func(a, b model.Edit) int { return strings.Compare(a.Path, b.Path) })
	return edit.WithoutLinks(r.before.Tree, edits)
}
