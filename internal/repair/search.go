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

// search is the hunt for one finding's patch.
type search struct {
	*repairer
	attempts int
}

// cure mends a ruling's faults on top of a patch, with whatever else blocks the same app.
func (r *repairer) cure(ctx context.Context, from *patch, ruling *engine.Ruling) (*patch, error) {
	own := r.allRemaining(from.state, ruling.Faults())
	if len(own) == 0 {
		return from, nil
	}
	along := r.allRemaining(from.state, r.alongWith(ruling.Fault))
	inSameGroup := slices.DeleteFunc(slices.Clone(along), func(other *model.Fault) bool {
		return rules.GroupKey(other) != rules.GroupKey(own[0]) || other.IsTentative() || slices.Contains(own, other)
	})
	// One plan for all is best. Failing that, fewer faults are tried, and the others follow one by one.
	choices := slices.CompactFunc([][]*model.Fault{slices.Concat(own, inSameGroup), own, own[:1]}, slices.Equal)
	s := &search{repairer: r}
	var best *patch
	var err error
	for _, faults := range choices {
		s.attempts = 0
		if best, err = s.bestPlan(ctx, from, faults); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	for _, other := range slices.Concat(own, along) {
		if next := r.remaining(best.state, other); next != nil {
			// What stays is reported as such, so a failure here costs nothing.
			if further, err := s.bestPlan(ctx, best, []*model.Fault{next}); err == nil {
				best = further
			}
		}
	}
	return best, nil
}

// allRemaining returns faults as a later state has them, without those that are cured there.
func (r *repairer) allRemaining(state *engine.Result, faults []*model.Fault) []*model.Fault {
	if state == r.before {
		return faults
	}
	var left []*model.Fault
	for _, fault := range faults {
		if now := r.remaining(state, fault); now != nil && !slices.Contains(left, now) {
			left = append(left, now)
		}
	}
	return left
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
		// Two deadlocks among one parent's waves have one solution.
		sharesParent := ruling.Decision == engine.Patch && own.Misordered != nil && rules.GroupKey(other) == own.Misordered
		if other != fault && isHidden && ruling.Decision != engine.Accept && (isSameApp || sharesParent) {
			faults = append(faults, ruling.Faults()...)
		}
	}
	return faults
}

// bestPlan tries the plans for some faults. The first that needs no further edit and reaches no other app wins.
// Failing that, the one that reaches the fewest apps does, and then the one with the fewest changes.
func (s *search) bestPlan(ctx context.Context, from *patch, faults []*model.Fault) (*patch, error) {
	candidates, err := s.candidates(from.state, faults)
	if err != nil {
		return nil, err
	}
	var best *patch
	var failure error
	step := len(from.plans)
	tookOnePlan := func(p *patch) bool { return p != nil && len(p.plans) == step+1 }
	for _, candidate := range candidates {
		if best != nil && candidate.LastResort {
			break
		}
		if tookOnePlan(best) && best.plans[step].DiffersOnlyInWaves(candidate) {
			continue // other numbers in the same places can't be smaller, and a try may render a whole fleet
		}
		if tookOnePlan(best) && s.cannotBeNarrower(from.state, candidate, best.plans[step]) {
			continue
		}
		next, err := s.try(ctx, from, faults, candidate)
		switch {
		case err != nil:
			failure = cmp.Or(failure, err)
		case tookOnePlan(next) && next.edited[step].Others == 0:
			return next, nil
		case best == nil || next.isSmallerThan(best):
			best = next
		}
	}
	if best == nil {
		return nil, failure
	}
	return best, nil
}

// candidates returns the plans for the first fault's group, each joined with the plan of the same rank for every
// other group. There is at least one.
func (r *repairer) candidates(state *engine.Result, faults []*model.Fault) ([]plan.Plan, error) {
	pins := r.pinsOf(state)
	var joined []plan.Plan
	for n, group := range rules.Groups(faults) {
		if at := slices.IndexFunc(group, r.isSwitchedOff); at >= 0 {
			return nil, errors.New(switchedOff(group[at]))
		}
		for rank, next := range r.passWithPins(pins, group[0].Graph).PlansForAll(group) {
			if err := checkLimits(group[0], next); err != nil {
				return nil, err
			}
			if n == 0 {
				joined = append(joined, next)
			} else if rank < len(joined) {
				joined[rank].Changes = slices.Concat(joined[rank].Changes, next.Changes)
			}
		}
	}
	switch {
	case len(joined) > 0:
		return joined, nil
	case faults[0].Order == nil:
		return nil, errNoCure
	}
	return nil, errNoPlan
}

func (r *repairer) isSwitchedOff(fault *model.Fault) bool { return !r.session.MayPatch(fault.Rule) }

func switchedOff(fault *model.Fault) string {
	return "noPatches in the settings switches off the patches of " + fault.Rule
}

func (r *repairer) pinsOf(state *engine.Result) edit.Pins {
	if state == r.before {
		return r.pins
	}
	return edit.NewPins(state.Tree)
}

// editable shares the parsed files of the checkout among all plans that start from it.
func (r *repairer) editable(state *engine.Result) edit.State {
	return edit.State{Tree: state.Tree, Repo: state.Repo, Pins: r.pinsOf(state)}
}

func checkLimits(fault *model.Fault, offered plan.Plan) error {
	limits := rules.CureOf(fault).MayEdit
	for _, change := range offered.Changes {
		if !limits.Allow(change) {
			return fmt.Errorf("the rule %s may not %s", fault.Rule, change.What)
		}
	}
	return nil
}

// passWithPins is a pass whose plans leave alone what can't be edited.
func (r *repairer) passWithPins(pins edit.Pins, graph *model.Graph) *rules.Pass {
	pass := r.session.Pass(graph)
	pass.Pinned = func(app *model.App, object *model.Object) bool {
		_, pinned := pins.Pinned(graph.World, app, object)
		return pinned
	}
	return pass
}

// try applies one plan, judges the tree again, and mends whatever the plan brought out.
func (s *search) try(
	ctx context.Context, from *patch, faults []*model.Fault, candidate plan.Plan,
) (*patch, error) {
	if s.attempts++; s.attempts > maxAttempts {
		return nil, errAttempts
	}
	edited, state, err := s.applyWithPreview(ctx, from.state, faults, candidate.Changes)
	if err != nil {
		return nil, err
	}
	// A plan for many apps may leave out one that can't be edited. Any other must cure the fault that leads.
	targets := faults[:1]
	if slices.ContainsFunc(candidate.Changes, func(change model.Change) bool { return change.Shareable }) {
		targets = faults
	}
	if len(edited.Edits) == 0 || !slices.ContainsFunc(targets, s.isCuredIn(state)) {
		return nil, fmt.Errorf("the fault is still there after this change: %s", candidate.Summary)
	}
	next := from.with(candidate, edited, state)
	for fresh := s.allNew(next.state); len(fresh) > 0; fresh = s.allNew(next.state) {
		// The same fault is often new in every world.
		group := rules.Groups(fresh)[0]
		for _, other := range fresh {
			isSameInApp := other.Rule == group[0].Rule && other.App.Name == group[0].App.Name
			if (other.ID == group[0].ID || isSameInApp) && !slices.Contains(group, other) {
				group = append(group, other)
			}
		}
		if next, err = s.bestPlan(ctx, next, group); err != nil {
			return nil, fmt.Errorf("this change would bring a new fault: %s; then %s", candidate.Summary, group[0].Message)
		}
	}
	if !slices.ContainsFunc(targets, s.isCuredIn(next.state)) {
		return nil, fmt.Errorf("the fault comes back once the consequences of this change are mended: %s", candidate.Summary)
	}
	return next, nil
}

// apply makes changes real on top of a state, and judges the result.
func (r *repairer) apply(
	ctx context.Context, from *engine.Result, changes []model.Change,
) (*edit.Result, *engine.Result, error) {
	edited, err := edit.Apply(ctx, r.editable(from), r.session.Load, changes)
	if err != nil {
		return nil, nil, err
	}
	state, err := r.session.Judge(edited.State.Tree, edited.State.Repo)
	return edited, state, err
}
