package repair

import (
	"context"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
	"github.com/syncmend/syncmend/internal/source"
)

// minSharers is the number of other apps on one file from which a plan is first tried without rendering them again.
const minSharers = 8

// applyWithPreview is apply for changes to a chart or base that many apps share. It looks for the edit, and checks that
// it cures a fault, on the apps of those faults alone. Only an edit that passes is rendered for all.
func (r *repairer) applyWithPreview(
	ctx context.Context, from *engine.Result, faults []*model.Fault, changes []model.Change,
) (*edit.Result, *engine.Result, error) {
	bystanders := bystandersOf(from.Repo, faults, changes)
	if sharersOf(from.Repo, bystanders, changes) < minSharers {
		return r.apply(ctx, from, changes)
	}
	loadFew := func(ctx context.Context, tree *source.Tree) (*model.Repo, error) {
		return r.session.LoadExcept(ctx, tree, from.Tree, bystanders)
	}
	preview, err := edit.Apply(ctx, r.editable(from), loadFew, changes)
	if err != nil {
		return nil, nil, err
	}
	state, err := r.session.Judge(preview.State.Tree, preview.State.Repo)
	if err != nil || !slices.ContainsFunc(faults, r.isCuredIn(state)) {
		return preview, state, err // the caller rejects it
	}
	edited, isSafe := preview.Confirm(ctx, r.session.Load)
	if !isSafe {
		// Another place may do the other apps no harm.
		return r.apply(ctx, from, changes)
	}
	state, err = r.session.Judge(edited.State.Tree, edited.State.Repo)
	return edited, state, err
}

// cannotBeNarrower reports whether a plan for a widely shared chart would reach as many apps as one that works.
func (r *repairer) cannotBeNarrower(from *engine.Result, candidate, working plan.Plan) bool {
	pins := r.pinsOf(from)
	reach := pins.LeastReach(from.Repo, candidate.Changes)
	return reach >= minSharers && reach >= pins.LeastReach(from.Repo, working.Changes)
}

// bystandersOf names the apps that have no part in some faults and changes, and that create no other app.
func bystandersOf(repo *model.Repo, faults []*model.Fault, changes []model.Change) map[string]bool {
	bystanders := map[string]bool{}
	var involved []*model.App
	for _, world := range repo.Worlds {
		for _, app := range world.Apps {
			bystanders[app.Name] = true
			involved = append(involved, app.Parent)
		}
		for _, set := range world.Sets {
			involved = append(involved, set.Parent)
		}
	}
	for _, fault := range faults {
		involved = append(involved, fault.App)
	}
	for _, change := range changes {
		involved = append(involved, change.App)
	}
	for _, app := range involved {
		if app != nil {
			delete(bystanders, app.Name)
		}
	}
	return bystanders
}

// sharersOf counts the bystanders that render the same folder as a changed object comes from.
func sharersOf(repo *model.Repo, bystanders map[string]bool, changes []model.Change) int {
	files := map[string]bool{}
	for _, change := range changes {
		if change.Object == nil {
			continue
		}
		files[change.Object.Origin.File] = true
		for _, layer := range change.Object.Origin.Layers {
			files[layer.File] = true
		}
	}
	delete(files, "")
	isShared := func(object *model.Object) bool {
		return files[object.Origin.File] ||
			slices.ContainsFunc(object.Origin.Layers, func(layer model.Layer) bool { return files[layer.File] })
	}
	count := 0
	for _, world := range repo.Worlds {
		for _, app := range world.Apps {
			if len(files) > 0 && bystanders[app.Name] && slices.ContainsFunc(app.Objects, isShared) {
				count++
			}
		}
	}
	return count
}
