package repair

import (
	"context"
	"maps"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
)

// minBulk is the number of findings from which their first plans are tried in one render. A judgement costs as much
// as the repo is large, so one for each finding grows with the square of it.
const minBulk = 8

// firstPlan is a ruling with the best plan for it, which is yet to be tried.
type firstPlan struct {
	ruling *engine.Ruling
	plan   plan.Plan
}

// inBulk patches the rulings whose first plans all work at once. It leaves the others to be cured one by one.
func (r *repairer) inBulk(ctx context.Context, rulings []*engine.Ruling) []*patch {
	// Faults of one app, or of one group, bear on each other, so they are no matter for this shortcut.
	sharing := map[any]int{}
	for _, ruling := range r.before.Rulings {
		if ruling.Decision == engine.Patch || ruling.Fault.Verdict == model.Blocks {
			sharing[ruling.Fault.App]++
			sharing[[1]any{rules.GroupKey(ruling.Fault)}]++
		}
	}
	rulings = slices.DeleteFunc(slices.Clone(rulings), func(ruling *engine.Ruling) bool {
		isAlone := sharing[ruling.Fault.App] == 1 && sharing[[1]any{rules.GroupKey(ruling.Fault)}] == 1
		return ruling.Decision != engine.Patch || !isAlone || len(r.alongWith(ruling.Fault)) > 0
	})
	if len(rulings) < minBulk {
		return nil
	}
	var firsts []firstPlan
	for _, ruling := range rulings {
		if plans, err := r.candidates(r.before, ruling.Faults()); err == nil {
			firsts = append(firsts, firstPlan{ruling, plans[0]})
		}
	}
	return r.tryInBulk(ctx, firsts)
}

// tryInBulk halves a batch that fails, until the plans that spoil it are left out.
func (r *repairer) tryInBulk(ctx context.Context, firsts []firstPlan) []*patch {
	if len(firsts) < minBulk || ctx.Err() != nil {
		return nil
	}
	var changes []model.Change
	for _, first := range firsts {
		changes = append(changes, first.plan.Changes...)
	}
	edited, state, err := r.apply(ctx, r.before, changes)
	// With no reach beyond the apps that were meant, each edit is one that the search would have taken at once.
	works := err == nil && edited.Others == 0 && len(edited.Restarts) == 0 && len(r.allNew(state)) == 0 &&
		!slices.ContainsFunc(firsts, func(first firstPlan) bool { return !r.isGone(state, first.ruling) })
	if !works {
		half := len(firsts) / 2
		return append(r.tryInBulk(ctx, firsts[:half]), r.tryInBulk(ctx, firsts[half:])...)
	}
	return splitByFile(firsts, edited)
}

// splitByFile gives each plan its own part of a joint edit. Plans that edit one file share a patch.
func splitByFile(firsts []firstPlan, edited *edit.Result) []*patch {
	var patches []*patch
	for _, first := range firsts {
		part := edited.Part(first.plan.Changes)
		own := &patch{
			files: maps.Clone(part.State.Tree.Overlay()), plans: []plan.Plan{first.plan},
			edited: []*edit.Result{part}, leads: []*engine.Ruling{first.ruling},
		}
		// The shared file has every edit already, so there is nothing to plan again.
		var sharing []*patch
		patches = slices.DeleteFunc(patches, func(other *patch) bool {
			shares := other.sharesFileWith(own)
			if shares {
				sharing = append(sharing, other)
			}
			return shares
		})
		patches = append(patches, union(append(sharing, own)...))
	}
	return slices.DeleteFunc(patches, func(p *patch) bool { return len(p.files) == 0 })
}
