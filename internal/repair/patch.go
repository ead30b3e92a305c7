package repair

import (
	"cmp"
	"maps"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
)

// patch is some plans made real in the checkout, each of them checked. It is what one diff shows.
type patch struct {
	// files holds the new content of each file that the patch edits.
	files map[string][]byte
	// state is the scan of the checkout with those files. It is nil for a patch that was checked only beside others.
	state  *engine.Result
	plans  []plan.Plan
	edited []*edit.Result
	// leads are the rulings that the patch was made for, and alsoCures the others that are gone with it.
	leads, alsoCures []*engine.Ruling
}

// with returns the patch with one more plan, which gave this state.
func (p *patch) with(applied plan.Plan, edited *edit.Result, state *engine.Result) *patch {
	next := *p
	next.files = state.Tree.Overlay()
	next.state = state
	next.plans = append(slices.Clip(p.plans), applied)
	next.edited = append(slices.Clip(p.edited), edited)
	return &next
}

// union joins patches that edit different files. The result has no state yet.
func union(patches ...*patch) *patch {
	if len(patches) == 1 {
		return patches[0]
	}
	all := &patch{files: map[string][]byte{}}
	for _, p := range patches {
		maps.Copy(all.files, p.files)
		all.plans = append(all.plans, p.plans...)
		all.edited = append(all.edited, p.edited...)
		all.leads = append(all.leads, p.leads...)
		all.alsoCures = append(all.alsoCures, p.alsoCures...)
	}
	return all
}

func (p *patch) sharesFileWith(other *patch) bool {
	for name := range other.files {
		if _, shared := p.files[name]; shared {
			return true
		}
	}
	return false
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
