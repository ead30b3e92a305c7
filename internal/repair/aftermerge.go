package repair

import (
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// afterMerge lists what a person must still do, because a merge alone often doesn't unstick an app.
func afterMerge(finding *model.Finding, intents []model.Intent) []model.Action {
	fault := finding.Fault
	var actions []model.Action
	specOnly := true
	for _, intent := range intents {
		if intent.Object == nil && intent.Kind != model.AddNamespace || intent.Kind == model.SetValue {
			actions = appendNew(actions, deliver(intent.App)...)
		} else {
			specOnly = false
		}
	}
	stuck := []*model.App{fault.App}
	if fault.Misordered != nil {
		stuck = appendNew(stuck, fault.Misordered)
	}
	why := "If a sync is still running or retrying, terminate it: it keeps its old commit and options."
	if fault.Mechanism == model.LateStep || fault.Mechanism == model.Hang {
		why = "Terminate the running sync: it keeps its old commit, and would wait for ever."
	}
	if holder := fault.Waiting; holder != nil && holder.IsJob() && !holder.Hook && holder.HasDeadline && fault.Mechanism != model.FailedJob {
		actions = append(actions, model.Action{
			Why:     "If " + holder.Ref.String() + " has passed its deadline, delete it: a failed Job is never run again.",
			Command: "kubectl delete job " + escape.Shell(holder.Ref.Name) + " -n " + escape.Shell(holder.Ref.Namespace),
		})
	}
	for _, app := range stuck {
		// An app with no step or no project has started no operation.
		if app != fault.App || fault.Chain[0].Waiter != nil || fault.Mechanism == model.Absent {
			actions = append(actions, model.Action{Why: why, Command: argocd("terminate-op", app)})
			why = "Terminate the parent's sync too."
		}
	}
	switch app := stuck[len(stuck)-1]; {
	case app.Set != nil && app.Set.Steps > 0:
		actions = append(actions, model.Action{Why: "If the rollout doesn't go on by itself, sync the app.", Command: argocd("sync", app)})
	case !app.Automated:
		actions = append(actions, model.Action{Why: "The app has no automated sync, so sync it.", Command: argocd("sync", app)})
	case specOnly && !slices.ContainsFunc(app.Sources, func(s model.Source) bool { return s.Local && !s.Pinned }):
		actions = append(actions, model.Action{Why: "The app's revision doesn't change, so a failed sync won't start again by itself.", Command: argocd("sync", app)})
	case specOnly:
		actions = append(actions, model.Action{Why: "If the app failed again before its new settings arrived, sync it.", Command: argocd("sync", app)})
	}
	return actions
}

// deliver says how a change to an Application itself reaches the cluster, where a merge doesn't see to it.
func deliver(app *model.App) []model.Action {
	var actions []model.Action
	object := app.Object
	if set := app.Set; set != nil {
		object = set.Object
		spec := set.Object.Body.Map("spec")
		if policy := spec.String("syncPolicy", "applicationsSync"); policy == "create-only" || policy == "create-delete" || spec["ignoreApplicationDifferences"] != nil {
			actions = append(actions, model.Action{Why: "ApplicationSet " + set.Name + " may not update the apps that it has made " +
				"(applicationsSync or ignoreApplicationDifferences). Check that the change arrives in " + app.Name + "."})
		}
	}
	switch origin := object.Origin; {
	case app.Parent == nil && origin.Kind == model.FromManifest && len(origin.Layers) == 0:
		actions = append(actions, model.Action{
			Why:     "No app in this repo applies " + object.String() + ". Unless something else does, apply it.",
			Command: "kubectl apply -f " + escape.Shell(origin.File),
		})
	case app.Parent == nil:
		actions = append(actions, model.Action{Why: "No app in this repo applies " + object.String() + ". Unless something else does, apply it as you first did."})
	case !app.Parent.Automated:
		actions = append(actions, model.Action{Why: "The parent has no automated sync, so sync it to deliver the change.", Command: argocd("sync", app.Parent)})
	}
	return actions
}

func argocd(verb string, app *model.App) string {
	return "argocd app " + verb + " " + escape.Shell(app.Name)
}
