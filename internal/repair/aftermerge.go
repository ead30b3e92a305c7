package repair

import (
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// afterMerge lists what a person must still do: bring the changes to the cluster, then what the rule asks for.
func afterMerge(fault *model.Fault, changes []model.Change) []model.Action {
	var actions []model.Action
	for _, change := range changes {
		if change.ChangesAppSettings() {
			actions = appendNew(actions, deliver(change.App)...)
		}
	}
	if steps := rules.CureOf(fault).AfterMerge; steps != nil {
		actions = append(actions, steps(fault, changes)...)
	}
	return actions
}

// deliver says how a change to an Application itself reaches the cluster, where a merge doesn't see to it.
func deliver(app *model.App) []model.Action {
	var actions []model.Action
	object := app.Object
	if app.Set != nil {
		object = app.Set.Object
		if mayLeaveItsAppsAlone(app.Set) {
			actions = append(actions, model.Action{Why: "ApplicationSet " + app.Set.Name + " may not update the apps that " +
				"it has made (applicationsSync or ignoreApplicationDifferences). Check that the change arrives in " +
				app.Name + "."})
		}
	}
	applyIt := "No app in this repo applies " + object.String() + ". Unless something else does, apply it"
	isPlainFile := object.Origin.Kind == model.FromManifest && len(object.Origin.Layers) == 0
	switch {
	case app.Parent == nil && isPlainFile:
		command := "kubectl apply -f " + escape.Shell(object.Origin.File)
		return append(actions, model.Action{Why: applyIt + ".", Command: command})
	case app.Parent == nil:
		return append(actions, model.Action{Why: applyIt + " as you first did."})
	case !app.Parent.Automated:
		why := "The parent has no automated sync, so sync it to deliver the change."
		return append(actions, model.Action{Why: why, Command: argo.SyncCommand(app.Parent.Name)})
	}
	return actions
}

func mayLeaveItsAppsAlone(set *model.AppSet) bool {
	spec := set.Object.Body.Map("spec")
	policy := spec.String("syncPolicy", "applicationsSync")
	return policy == "create-only" || policy == "create-delete" || spec["ignoreApplicationDifferences"] != nil
}
