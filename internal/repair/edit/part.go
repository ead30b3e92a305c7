package edit

import (
	"maps"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// Part is the share of a result that comes from the changes to some apps: the files that they edit, with all edits of
// those files. It has no render of its own, and is meant for a result that reaches no other object.
func (r *Result) Part(changes []model.Change) *Result {
	apps := map[*model.App]bool{}
	for _, change := range changes {
		apps[change.App] = true
	}
	part, own := &Result{}, *r.draft
	own.files = map[string][]byte{}
	for i, line := range r.Lines {
		if apps[r.draft.owners[i]] {
			part.Lines = append(part.Lines, line)
			own.files[line.File] = r.draft.files[line.File]
		}
	}
	owners := slices.Collect(maps.Keys(apps))
	for _, reached := range r.Reach {
		isOwn := slices.ContainsFunc(owners, func(app *model.App) bool {
			return app.Name == reached.App && app.Cluster == reached.Cluster
		})
		if isOwn {
			part.Reach = append(part.Reach, reached)
		}
	}
	part.State.Tree = own.tree()
	return part
}
