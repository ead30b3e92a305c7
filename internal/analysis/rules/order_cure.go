package rules

import (
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// orderCure is the cure that the ordering rules share. The way in which an order is broken picks the plans, whatever
// kind of object is late. A rule passes advise for what only it has to say; that comes after the shared advice.
func orderCure(advise func(*Pass, *model.Fault) Advice) Cure {
	return Cure{
		MayEdit: Limits{
			Fields: []kube.Path{
				kube.AnnotationPath(argo.WaveAnnotation), kube.AnnotationPath(argo.HelmWeightAnnotation),
				kube.AnnotationPath(argo.HookAnnotation), kube.AnnotationPath(argo.OptionsAnnotation),
				kube.AnnotationPath(argo.HelmHookAnnotation), kube.AnnotationPath(argo.HelmDeleteAnnotation),
				kube.AnnotationPath(argo.DeletePolicyAnnotation),
				plan.SyncOptionsPath(), plan.RetryPath(), plan.StepsPath(), {"metadata", "labels"},
			},
			NewKinds:      []kube.GroupKind{{Kind: "Namespace"}},
			HookSwitches:  true,
			StraySettings: true,
		},
		Plans: func(p *Pass, fault *model.Fault) []plan.Plan { return p.planner(fault).Plans() },
		Advise: func(p *Pass, fault *model.Fault) Advice {
			if fault.Order.Mechanism == model.Absent && fault.Advice != "" {
				return Advice{Text: fault.Advice} // the evidence has given a more exact one
			}
			advice := adviseOnOrder(p, fault)
			if advice.Text == "" && advise != nil {
				return advise(p, fault)
			}
			return advice
		},
		AfterMerge: stepsToUnstick,
	}
}

func (p *Pass) planner(fault *model.Fault) plan.Planner {
	return plan.Planner{BrokenOrder: fault.Order, Budget: p.Budget, Pinned: p.Pinned}
}

// adviseOnOrder covers the broken orders that no plan cures, or that need no cure.
func adviseOnOrder(p *Pass, fault *model.Fault) Advice {
	order := fault.Order
	isRace := order.Mechanism == model.Race
	switch {
	case order.Mechanism == model.Circular:
		return Advice{Text: "No wave or retry breaks a cycle. Create one of these objects outside it: by hand at " +
			"bootstrap, or from a source that doesn't depend on the others. If that is already done, declare it under " +
			"`external` in .syncmend.yaml."}
	case order.Mechanism == model.Absent && order.Last().Need.Kind != model.NeedProject:
		return adviseOnAbsence(p, fault)
	case order.Mechanism == model.LateStep && order.Verdict == model.Heals:
		return Advice{Text: "No change is needed, but the first sync loses an attempt. To spare it that, put " +
			order.AppliedTooLate.Ref.String() + " in the wave of " + order.Waiting.Ref.String() + " or an earlier one."}
	case isRace && order.Verdict == model.Heals:
		return Advice{Text: "No change is needed: the app converges once it has " + Wanted(order.Last()) +
			". If it never comes, look at what provides it."}
	case isRace && len(p.planner(fault).Retry()) == 0:
		return Advice{Text: "The app is synced by hand. Sync it again once it can have " + Wanted(order.Last()) + "."}
	}
	return Advice{}
}

func adviseOnAbsence(p *Pass, fault *model.Fault) Advice {
	wanted := Wanted(fault.Order.Last())
	switch fault.Order.Last().Need.Kind {
	case model.NeedNamespace:
		if project := p.planner(fault).ProjectForbiddingNamespace(); project != nil {
			return Advice{Text: "The app can't create " + wanted + ", because AppProject " + project.Name + " doesn't " +
				"permit that. Create it outside this project, or add Namespace to the project's clusterResourceWhitelist " +
				"and then have the app create it."}
		}
		return Advice{Text: "If " + wanted + " doesn't exist on the cluster, have the app create it."}
	case model.NeedCRD, model.NeedWebhook:
		check := "Check that whatever provides " + wanted + " is installed."
		if need := fault.Order.Last().Need; need.Kind == model.NeedWebhook {
			check = "Check that the pods behind " + need.Target.String() + " are ready. If its operator was removed, " +
				"delete the webhook configuration that it left."
		}
		advice := Advice{Text: check + " If it is only slow to come, " +
			"declare it under `external` in .syncmend.yaml, and syncmend will add a longer retry; no retry helps if it " +
			"never comes."}
		if plans := p.planner(fault).Retry(); len(plans) > 0 && fault.Order.Verdict == model.Blocks {
			advice.Unproven = plans[0].Changes
		}
		return advice
	default:
		return Advice{Text: "Create " + wanted + ", or get whatever should make it running. No order helps until then."}
	}
}

// settingsPlace says, in brackets, where advice on Argo CD's own settings belongs.
func (p *Pass) settingsPlace() string {
	if at := p.Graph.World.Argo.Location; at.File != "" {
		return " (its settings are in " + at.String() + ")"
	}
	return ""
}

// deadlockUnder plays the boot with other settings, and describes the first deadlock between apps, if there is one.
func (p *Pass) deadlockUnder(settings model.ArgoSettings) string {
	graph, world := *p.Graph, *p.Graph.World
	world.Argo = settings
	graph.World = &world
	for _, order := range boot.Play(&graph, boot.Options{Budget: p.Budget}) {
		waitsForChild := order.Mechanism == model.LateStep && order.Waiting.Child != nil
		switch {
		case order.Verdict != model.Blocks || order.Tentative:
		case order.Mechanism == model.NoStage:
			return order.App.Name + " is never synced, because no step selects it"
		case order.Mechanism == model.LateStage, waitsForChild:
			return order.App.Name + " waits for " + Wanted(order.Last()) + " for ever"
		}
	}
	return ""
}

// stepsToUnstick lists what a person must still do, because a merge alone often doesn't end a stuck sync.
func stepsToUnstick(fault *model.Fault, changes []model.Change) []model.Action {
	order := fault.Order
	stuck := []*model.App{order.App}
	if order.Misordered != nil && order.Misordered != order.App {
		stuck = append(stuck, order.Misordered)
	}
	actions := deleteFailedJob(order)
	why := "If a sync is still running or retrying, terminate it: it keeps its old commit and options."
	if order.Mechanism == model.LateStep || order.Mechanism == model.Hang {
		why = "Terminate the running sync: it keeps its old commit, and would wait for ever."
	}
	// An app with no step or no project has started no operation.
	hasOperation := order.Chain[0].Waiter != nil || order.Mechanism == model.Absent
	for _, app := range stuck {
		if app != order.App || hasOperation {
			actions = append(actions, model.Action{Why: why, Command: argo.TerminateCommand(app.Name)})
			why = "Terminate the parent's sync too."
		}
	}
	return append(actions, syncAgain(stuck[len(stuck)-1], changes)...)
}

func deleteFailedJob(order *model.BrokenOrder) []model.Action {
	job := order.Waiting
	mayHaveFailed := job != nil && job.IsJob() && !job.Hook && job.HasDeadline
	if becomesHook := order.Mechanism == model.FailedJob; !mayHaveFailed || becomesHook {
		return nil
	}
	return []model.Action{{
		Why:     "If " + job.Ref.String() + " has passed its deadline, delete it: a failed Job is never run again.",
		Command: "kubectl delete job " + escape.Shell(job.Ref.Name) + " -n " + escape.Shell(job.Ref.Namespace),
	}}
}

// syncAgain is the step for an app that won't start a new sync by itself after the merge.
func syncAgain(app *model.App, changes []model.Change) []model.Action {
	onlySettings := !slices.ContainsFunc(changes, func(c model.Change) bool { return !c.ChangesAppSettings() })
	followsBranch := slices.ContainsFunc(app.Sources, func(s model.Source) bool { return s.Local && !s.Pinned })
	var why string
	switch {
	case app.Set != nil && app.Set.Steps > 0:
		why = "If the rollout doesn't go on by itself, sync the app."
	case !app.Automated:
		why = "The app has no automated sync, so sync it."
	case onlySettings && !followsBranch:
		why = "The app's revision doesn't change, so a failed sync won't start again by itself."
	case onlySettings:
		why = "If the app failed again before its new settings arrived, sync it."
	default:
		return nil
	}
	return []model.Action{{Why: why, Command: argo.SyncCommand(app.Name)}}
}
