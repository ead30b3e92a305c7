package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
)

// maxAttempts bounds the plans that are tried for one finding, with all that follow from it.
const maxAttempts = 40

var (
	errNoPlan   = errors.New("no order of the objects that can be edited cures it")
	errConflict = errors.New("its patch doesn't go together with the others of this run; fix those first")
	errAttempts = fmt.Errorf("no patch was found in %d attempts", maxAttempts)
)

// cure is a tree with some plans applied, each of them checked.
type cure struct {
	state  *engine.Result
	target *model.Finding
	plans  []plan.Plan
	edited []*edit.Result
	// cures are the ids of the other findings that are gone too.
	cures []string
}

// faultKey tells a fault apart from one render to the next.
type faultKey struct {
	world, app, cluster, id string
	mechanism               model.Mechanism
}

func keyOf(f *model.Finding) faultKey { return faultKeyOf(f.ID, f.Fault) }

func faultKeyOf(id string, fault *model.BrokenOrder) faultKey {
	return faultKey{fault.Graph.World.Name, fault.App.Name, fault.App.Cluster, id, fault.Mechanism}
}

func strengths(state *engine.Result) map[faultKey]int {
	known := map[faultKey]int{}
	for _, f := range state.Faults {
		known[keyOf(f)] = max(known[keyOf(f)], f.Verdict.Strength())
	}
	return known
}

// findFault returns a fault that can still leave its app stuck.
func findFault(state *engine.Result, key faultKey) *model.Finding {
	for _, f := range state.Faults {
		if keyOf(f) == key && f.Verdict != model.Heals {
			return f
		}
	}
	return nil
}

// firstNew returns a fault that the checkout doesn't have, or has in a weaker form.
func (m *repairer) firstNew(state *engine.Result) *model.Finding {
	for _, f := range state.Faults {
		harmless := f.Verdict == model.Heals || f.Fault.Tentative && f.Verdict != model.Blocks
		if !harmless && f.Verdict.Strength() > m.known[keyOf(f)] {
			return f
		}
	}
	return nil
}

// search is the hunt for one finding's patch.
type search struct {
	*repairer
	attempts int
}

// cure mends a finding, its twins in other apps, and whatever else blocks the same app.
func (m *repairer) cure(ctx context.Context, from *cure, finding *model.Finding) (*cure, error) {
	s := &search{repairer: m}
	best, err := s.mend(ctx, from, finding, finding.Twins)
	if err != nil && len(finding.Twins) > 0 {
		s.attempts = 0
		best, err = s.mend(ctx, from, finding, nil)
	}
	if err != nil {
		return nil, err
	}
	for _, key := range m.alongWith(finding) {
		if next := findFault(best.state, key); next != nil {
			// What stays keeps its own finding, so a failure here costs nothing.
			if further, err := s.mend(ctx, best, next, nil); err == nil {
				best = further
			}
		}
	}
	best.target = finding
	return best, nil
}

func (m *repairer) alongWith(finding *model.Finding) []faultKey {
	var keys []faultKey
	for _, twin := range finding.Twins {
		keys = append(keys, faultKeyOf(finding.ID, twin))
	}
	for _, other := range m.before.Faults {
		// Where a setting of Argo CD is unknown, the patch must work either way.
		a, b := other.Fault, finding.Fault
		if a != b && (a.Outranked || b.Outranked) && a.App == b.App && a.ProviderApp() == b.ProviderApp() {
			keys = append(keys, keyOf(other))
		}
	}
	for _, other := range m.before.Report.Findings {
		// With evidence, the fault hidden behind the cause is not actionable by itself.
		hidden := other.Fault != nil && other.Verdict == model.Blocks && !other.Baselined && other.Fault.Mechanism != model.Absent
		if other != finding && hidden && other.App == finding.App && other.World == finding.World {
			keys = append(keys, keyOf(other))
		}
	}
	return keys
}

// mend tries a fault's plans in turn. The first that needs no further edit and reaches no other app wins;
// failing that, the one that reaches the fewest apps, then the one with the fewest changes.
func (s *search) mend(ctx context.Context, from *cure, finding *model.Finding, twins []*model.BrokenOrder) (*cure, error) {
	var best *cure
	var failure error
	for _, candidate := range s.candidates(from.state, finding.Fault, twins) {
		if best != nil && len(best.plans) == len(from.plans)+1 && changesTheSame(best.plans[len(from.plans)], candidate) {
			continue // other numbers in the same places can't be smaller, and a try may render a whole fleet
		}
		next, err := s.try(ctx, from, finding, candidate)
		switch {
		case err != nil:
			failure = cmp.Or(failure, err)
		case len(next.plans) == len(from.plans)+1 && next.edited[len(from.edited)].Others == 0:
			return next, nil
		case best == nil || next.isSmallerThan(best):
			best = next
		}
	}
	if best == nil {
		return nil, cmp.Or(failure, errNoPlan)
	}
	return best, nil
}

// candidates returns a fault's plans, each joined with the plan of the same rank for every twin.
func (m *repairer) candidates(state *engine.Result, fault *model.BrokenOrder, twins []*model.BrokenOrder) []plan.Plan {
	pins := m.pins
	if state != m.before {
		pins = edit.NewPins(state.Tree)
	}
	plans := m.plansFor(pins, fault)
	for _, twin := range twins {
		for i, more := range m.plansFor(pins, twin) {
			if i < len(plans) {
				plans[i].Intents = slices.Concat(plans[i].Intents, more.Intents)
			}
		}
	}
	return plans
}

// changesTheSame reports whether two plans differ only in their wave numbers.
func changesTheSame(a, b plan.Plan) bool {
	return slices.EqualFunc(a.Intents, b.Intents, func(x, y model.Intent) bool {
		x.Wave = y.Wave
		return x == y
	})
}

// try applies one plan, plays the boot again, and mends whatever the plan brought out.
func (s *search) try(ctx context.Context, from *cure, finding *model.Finding, candidate plan.Plan) (*cure, error) {
	if s.attempts++; s.attempts > maxAttempts {
		return nil, errAttempts
	}
	edited, err := edit.Apply(ctx, stateOf(from.state), s.session.Load, candidate.Intents)
	if err != nil {
		return nil, err
	}
	state, err := s.session.Judge(edited.State.Tree, edited.State.Repo)
	if err != nil {
		return nil, err
	}
	if len(edited.Edits) == 0 || findFault(state, keyOf(finding)) != nil {
		return nil, fmt.Errorf("the fault is still there after this change: %s", candidate.Summary)
	}
	next := &cure{state: state, plans: append(slices.Clip(from.plans), candidate), edited: append(slices.Clip(from.edited), edited)}
	for fresh := s.firstNew(next.state); fresh != nil; fresh = s.firstNew(next.state) {
		if next, err = s.mend(ctx, next, fresh, nil); err != nil {
			return nil, fmt.Errorf("this change would bring a new fault: %s; then %s", candidate.Summary, fresh.Message)
		}
	}
	if findFault(next.state, keyOf(finding)) != nil {
		return nil, fmt.Errorf("the fault comes back once the consequences of this change are mended: %s", candidate.Summary)
	}
	return next, nil
}

func (c *cure) intents() []model.Intent {
	var all []model.Intent
	for _, p := range c.plans {
		all = append(all, p.Intents...)
	}
	return all
}

func (c *cure) reach() []model.Reached {
	var all []model.Reached
	for _, edited := range c.edited {
		all = appendNew(all, edited.Reach...)
	}
	return all
}

func (c *cure) isSmallerThan(other *cure) bool {
	return cmp.Or(len(c.reach())-len(other.reach()), len(c.intents())-len(other.intents())) < 0
}

func (m *repairer) plansFor(pins edit.Pins, fault *model.BrokenOrder) []plan.Plan {
	return plan.For(fault, plan.Options{Budget: m.session.Budget, Pinned: func(app *model.App, object *model.Object) bool {
		_, pinned := pins.Pinned(fault.Graph.World, app, object)
		return pinned
	}})
}
