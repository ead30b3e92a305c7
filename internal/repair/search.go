package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
)

// maxAttempts bounds the plans that are tried for one finding, with all that follow from it.
const maxAttempts = 40

var (
	errNoPlan   = errors.New("no order of the objects that can be edited cures it")
	errNoCure   = errors.New("no change to a file that can be edited cures it")
	errConflict = errors.New("its patch doesn't go together with the others of this run; fix those first")
	errAttempts = fmt.Errorf("no patch was found in %d attempts", maxAttempts)
)

// patch is a tree with some plans applied, each of them checked.
type patch struct {
	state  *engine.Result
	plans  []plan.Plan
	edited []*edit.Result
	// ruling is what the patch was made for, and alsoCures the ids of the other findings that are gone too.
	ruling    *engine.Ruling
	alsoCures []string
}

func (p *patch) changes() []model.Change {
	var all []model.Change
	for _, applied := range p.plans {
		all = append(all, applied.Changes...)
	}
	return all
}

func (p *patch) reach() []model.Reached {
	var all []model.Reached
	for _, edited := range p.edited {
		all = appendNew(all, edited.Reach...)
	}
	return all
}

func (p *patch) isSmallerThan(other *patch) bool {
	return cmp.Or(len(p.reach())-len(other.reach()), len(p.changes())-len(other.changes())) < 0
}

// search is the hunt for one finding's patch.
type search struct {
	*repairer
	attempts int
}

// cure mends a fault, its twins in other apps, and whatever else blocks the same app.
func (r *repairer) cure(
	ctx context.Context, state *engine.Result, fault *model.Fault, twins []*model.Fault,
) (*patch, error) {
	s, start := &search{repairer: r}, &patch{state: state}
	best, err := s.bestPlan(ctx, start, fault, twins)
	if err != nil && len(twins) > 0 {
		s.attempts = 0
		best, err = s.bestPlan(ctx, start, fault, nil)
	}
	if err != nil {
		return nil, err
	}
	for _, other := range slices.Concat(twins, r.alongWith(fault)) {
		if next := r.remaining(best.state, other); next != nil {
			// What stays keeps its own finding, so a failure here costs nothing.
			if further, err := s.bestPlan(ctx, best, next, nil); err == nil {
				best = further
			}
		}
	}
	return best, nil
}

// alongWith lists the other faults that would keep the same app stuck.
func (r *repairer) alongWith(fault *model.Fault) []*model.Fault {
	own := fault.Order
	if own == nil {
		return nil
	}
	var faults []*model.Fault
	for _, other := range r.before.Faults {
		// Where a setting of Argo CD is unknown, the patch must work either way.
		theirs := other.Order
		isSamePair := theirs != nil && theirs != own && theirs.App == own.App && theirs.ProviderApp() == own.ProviderApp()
		if isSamePair && (theirs.Outranked || own.Outranked) {
			faults = append(faults, other)
		}
	}
	for _, ruling := range r.before.Rulings {
		// With evidence, the fault hidden behind the cause is not to be patched by itself.
		other := ruling.Fault
		isHidden := other.Order != nil && other.Verdict == model.Blocks && other.Order.Mechanism != model.Absent
		isSameApp := other.App.Name == fault.App.Name && other.Graph.World.Name == fault.Graph.World.Name
		if other != fault && isHidden && isSameApp && ruling.Decision != engine.Accept {
			faults = append(faults, other)
		}
	}
	return faults
}

// bestPlan tries a fault's plans in turn. The first that needs no further edit and reaches no other app wins.
// Failing that, the one that reaches the fewest apps does, and then the one with the fewest changes.
func (s *search) bestPlan(ctx context.Context, from *patch, fault *model.Fault, twins []*model.Fault) (*patch, error) {
	var best *patch
	var failure error
	step := len(from.plans)
	tookOnePlan := func(p *patch) bool { return p != nil && len(p.plans) == step+1 }
	for _, candidate := range s.candidates(from.state, fault, twins) {
		if tookOnePlan(best) && best.plans[step].DiffersOnlyInWaves(candidate) {
			continue // other numbers in the same places can't be smaller, and a try may render a whole fleet
		}
		next, err := s.try(ctx, from, fault, candidate)
		switch {
		case err != nil:
			failure = cmp.Or(failure, err)
		case tookOnePlan(next) && next.edited[step].Others == 0:
			return next, nil
		case best == nil || next.isSmallerThan(best):
			best = next
		}
	}
	switch {
	case best != nil:
		return best, nil
	case fault.Order == nil:
		return nil, cmp.Or(failure, errNoCure)
	}
	return nil, cmp.Or(failure, errNoPlan)
}

// candidates returns a fault's plans, each joined with the plan of the same rank for every twin.
func (r *repairer) candidates(state *engine.Result, fault *model.Fault, twins []*model.Fault) []plan.Plan {
	pins := r.pins
	if state != r.before {
		pins = edit.NewPins(state.Tree)
	}
	plans := r.editablePlans(pins, fault)
	for _, twin := range twins {
		for i, more := range r.editablePlans(pins, twin) {
			if i < len(plans) {
				plans[i].Changes = slices.Concat(plans[i].Changes, more.Changes)
			}
		}
	}
	return plans
}

// editablePlans lists the plans that leave alone what can't be edited.
func (r *repairer) editablePlans(pins edit.Pins, fault *model.Fault) []plan.Plan {
	pass := r.session.Pass(fault.Graph)
	pass.Pinned = func(app *model.App, object *model.Object) bool {
		_, pinned := pins.Pinned(fault.Graph.World, app, object)
		return pinned
	}
	return pass.Plans(fault)
}

// try applies one plan, judges the tree again, and mends whatever the plan brought out.
func (s *search) try(ctx context.Context, from *patch, fault *model.Fault, candidate plan.Plan) (*patch, error) {
	if s.attempts++; s.attempts > maxAttempts {
		return nil, errAttempts
	}
	for _, change := range candidate.Changes {
		if !rules.CureOf(fault).MayEdit.Allow(change) {
			return nil, fmt.Errorf("the rule %s may not %s", fault.Rule, change.What)
		}
	}
	start := edit.State{Tree: from.state.Tree, Repo: from.state.Repo}
	edited, err := edit.Apply(ctx, start, s.session.Load, candidate.Changes)
	if err != nil {
		return nil, err
	}
	state, err := s.session.Judge(edited.State.Tree, edited.State.Repo)
	if err != nil {
		return nil, err
	}
	if len(edited.Edits) == 0 || s.remaining(state, fault) != nil {
		return nil, fmt.Errorf("the fault is still there after this change: %s", candidate.Summary)
	}
	next := &patch{
		state:  state,
		plans:  append(slices.Clip(from.plans), candidate),
		edited: append(slices.Clip(from.edited), edited),
	}
	for fresh := s.firstNew(next.state); fresh != nil; fresh = s.firstNew(next.state) {
		if next, err = s.bestPlan(ctx, next, fresh, nil); err != nil {
			return nil, fmt.Errorf("this change would bring a new fault: %s; then %s", candidate.Summary, fresh.Message)
		}
	}
	if s.remaining(next.state, fault) != nil {
		return nil, fmt.Errorf("the fault comes back once the consequences of this change are mended: %s", candidate.Summary)
	}
	return next, nil
}
