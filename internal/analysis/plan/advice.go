package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/model"
)

// Advice is what to tell a person besides a patch, or in place of one.
type Advice struct {
	Text string
	// Snippet is a change to a file that is never edited. Intents are a change that might help and isn't justified.
	Snippet string
	Intents []model.Intent
}

// Advise covers what no plan does.
func Advise(finding *model.Finding, opts Options) Advice {
	p := planner{opts, finding.Fault}
	switch {
	case p.Mechanism == model.Circular:
		return Advice{Text: "No wave or retry breaks a cycle. Create one of these objects outside it: by hand at bootstrap, or from a source that " +
			"doesn't depend on the others. If that is already done, declare it under `external` in .syncmend.yaml."}
	case p.Mechanism == model.DeletedHook:
		return Advice{Text: "Give " + p.Last().Provider.Ref.String() + " the delete policy BeforeHookCreation alone, or make it an ordinary object in an early wave."}
	case p.Mechanism == model.NoStage && p.Graph.World.Argo.ProgressiveSyncs == model.Off:
		return p.adviseOnProgressiveSyncs()
	case p.Mechanism == model.Absent:
		return p.adviseOnAbsence()
	case p.Mechanism == model.TooLarge && slices.ContainsFunc(p.waiters(), beyondSaving):
		return Advice{Text: "The object is too large to be stored at all, so ServerSideApply can't help. Split it."}
	case p.Mechanism == model.TooLarge && len(p.applyServerSide()) == 0:
		return Advice{Text: "Someone set ServerSideApply=false here, which is a decision that syncmend leaves alone. Reverse it, or make the object smaller."}
	case p.Mechanism != model.Race:
		return Advice{}
	case p.Verdict == model.Heals:
		return Advice{Text: "No change is needed: the app converges once it has " + rules.Wanted(p.Last()) + ". If it never comes, look at what provides it."}
	case len(p.retry()) == 0:
		return Advice{Text: "The app is synced by hand. Sync it again once it can have " + rules.Wanted(p.Last()) + "."}
	case finding.Rule == model.InertWave:
		return p.adviseOnGate()
	case finding.Rule == model.StageOrder && p.Graph.World.Argo.ProgressiveSyncs != model.On:
		return p.adviseOnProgressiveSyncs()
	}
	return Advice{}
}

func (p planner) adviseOnAbsence() Advice {
	need := p.Last().Need
	wanted := rules.Wanted(p.Last())
	switch need.Kind {
	case model.NeedProject:
		return Advice{Text: "Add " + wanted + ", or name a project that exists" + p.knownProjects() + ". What a project may deploy is a person's decision."}
	case model.NeedNamespace:
		return Advice{Text: "If " + wanted + " doesn't exist on the cluster, have the app create it."}
	case model.NeedCRD, model.NeedWebhook:
		advice := Advice{Text: "Check that whatever provides " + wanted + " is installed. If it is only slow to come, declare it under `external` in " +
			".syncmend.yaml, and syncmend will add a longer retry; no retry helps if it never comes."}
		if plans := p.retry(); len(plans) > 0 && p.Verdict == model.Blocks {
			advice.Intents = plans[0].Intents
		}
		return advice
	default:
		return Advice{Text: "Create " + wanted + ", or add it to the repo. No order helps while nothing provides it."}
	}
}

func (p planner) knownProjects() string {
	var names []string
	for app, need := range p.Graph.Project {
		if !need.Assumed() {
			names = append(names, app.Project)
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return " (the repo has " + strings.Join(slices.Compact(names), ", ") + ")"
}

const applicationHealthCheck = `# argocd-cm
resource.customizations.health.argoproj.io_Application: |
  local s = obj.status
  if s and s.health and s.sync and s.health.status == "Healthy" and s.sync.status == "Synced"
      and (s.operationState == nil or s.operationState.phase == "Succeeded") then
    return { status = "Healthy" }
  end
  return { status = "Progressing", message = "waiting for the app to be Synced and Healthy" }
`

func (p planner) adviseOnGate() Advice {
	_, awaited := p.Graph.Branches(p.App, p.Last().Provider.App)
	if awaited == nil || awaited.Child == nil {
		return Advice{Text: "For an order that Argo CD keeps, put both apps in one ApplicationSet with RollingSync steps, or under one parent that has a health check for Applications."}
	}
	if deadlock := p.deadlockUnder(func(settings *model.ArgoSettings) {
		settings.AppHealthCheck = model.AppHealthCheck{Waits: model.On, NeedsSynced: true}
	}); deadlock != "" {
		return Advice{Text: "Don't turn on a health check that makes these waves count yet: it wakes every dormant wave, and then " + deadlock + "."}
	}
	return Advice{
		Text: "To make the waves count, give Argo CD this health check" + p.settingsPlace() + ". It wakes every dormant wave; a boot played with it " +
			"has no deadlock. Its price is that a child which never turns Synced holds its parent for good.",
		Snippet: applicationHealthCheck,
	}
}

func (p planner) adviseOnProgressiveSyncs() Advice {
	if deadlock := p.deadlockUnder(func(settings *model.ArgoSettings) { settings.ProgressiveSyncs = model.On }); deadlock != "" {
		return Advice{Text: "Don't enable progressive syncs yet: with them, " + deadlock + "."}
	}
	return Advice{
		Text: "To make the steps count, enable progressive syncs" + p.settingsPlace() + " and restart the ApplicationSet controller. " +
			"That turns on every RollingSync strategy; a boot played with it has no deadlock.",
		Snippet: "# argocd-cmd-params-cm\napplicationsetcontroller.enable.progressive.syncs: \"true\"\n",
	}
}

func (p planner) settingsPlace() string {
	if at := p.Graph.World.Argo.Location; at.File != "" {
		return " (its settings are in " + at.String() + ")"
	}
	return ""
}

// deadlockUnder plays the boot with other settings, and describes the first deadlock between apps, if there is one.
func (p planner) deadlockUnder(change func(*model.ArgoSettings)) string {
	graph, world := *p.Graph, *p.Graph.World
	graph.World = &world
	change(&world.Argo)
	for _, fault := range boot.Play(&graph, boot.Options{Budget: p.Budget}) {
		switch {
		case fault.Verdict != model.Blocks || fault.Tentative:
		case fault.Mechanism == model.NoStage:
			return fault.App.Name + " is never synced, because no step selects it"
		case fault.Mechanism == model.LateStage, fault.Mechanism == model.LateStep && fault.Waiting.Child != nil:
			return fmt.Sprintf("%s waits for %s for ever", fault.App.Name, rules.Wanted(fault.Last()))
		}
	}
	return ""
}
