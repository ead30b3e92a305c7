package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/diff"
	"github.com/syncmend/syncmend/internal/repair/edit"
)

// describe gives a finding, and the others that the same patch cures, all that a reviewer needs to merge it.
func (m *repairer) describe(finding *model.Finding, found *cure) {
	edits := edit.WithoutLinks(m.before.Tree, m.edits(found.state))
	advice := plan.Advise(finding, plan.Options{Budget: m.session.Budget})
	fix := model.Fix{State: model.Patch, Edits: edits, Reach: found.reach(), SideEffects: sideEffects(found)}
	shown := diff.Of(edits)
	fix.Diff = shown.Text
	fix.DiffMasked = shown.Masked
	if finding.Rule == model.InertWave || finding.Rule == model.StageOrder {
		fix.Advice, fix.Snippet = advice.Text, advice.Snippet
	}
	var summaries []string
	for i, edited := range found.edited {
		summaries = appendNew(summaries, found.plans[i].Summary)
		fix.Changes = append(fix.Changes, edited.Changes...)
	}
	fix.Summary = strings.Join(summaries, "; ")
	fix.AfterMerge = afterMerge(finding, found.intents())
	fix.Checked, fix.NotChecked = m.checks(finding, found.state)

	for _, other := range m.before.Report.Findings {
		unpatched := other.Fix == nil || other.Fix.State != model.Patch
		if other != finding && other.Fault != nil && other.Verdict.Strength() > model.Heals.Strength() && unpatched && isGone(found.state, other) {
			shared := fix
			shared.ChainAfter = chainAfter(other, found.state)
			other.Fix, found.cures = &shared, append(found.cures, other.ID)
		}
	}
	fix.Cures, fix.ChainAfter = found.cures, chainAfter(finding, found.state)
	finding.Fix = &fix
}

func isGone(state *engine.Result, finding *model.Finding) bool {
	return !slices.ContainsFunc(state.Faults, func(f *model.Finding) bool { return f.ID == finding.ID && f.Verdict != model.Heals })
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func graphNamed(state *engine.Result, world string) *model.Graph {
	at := slices.IndexFunc(state.Graphs, func(g *model.Graph) bool { return g.World.Name == world })
	if at < 0 {
		return &model.Graph{World: &model.World{}}
	}
	return state.Graphs[at]
}

func chainAfter(finding *model.Finding, after *engine.Result) []model.Link {
	graph := graphNamed(after, finding.World)
	chain := slices.Clone(finding.Chain)
	for i, link := range chain {
		for _, app := range graph.World.Apps {
			if app.Name != link.App || link.Step == "" {
				continue
			}
			if at := slices.IndexFunc(graph.Nodes[app], func(n *model.Node) bool { return n.Ref.Kind == link.Kind && n.Ref.Name == link.Name }); at >= 0 {
				chain[i].Step = graph.Nodes[app][at].Step.String()
			}
		}
	}
	return chain
}

func (m *repairer) checks(finding *model.Finding, after *engine.Result) (checked, notChecked []string) {
	total := len(graphNamed(after, finding.World).World.Apps)
	was, is := total-unfinished(m.before, finding), total-unfinished(after, finding)
	outcome := "completes"
	if finding.Verdict != model.Blocks {
		outcome = "completes, even with slow providers,"
	}
	checked = []string{
		"rendered again with the patch, only the intended fields differ",
		fmt.Sprintf("a simulated cold boot %s %d of %d apps before this change and %d after it, with no new fault", outcome, was, total, is),
	}
	notChecked = []string{"a real cluster"}
	if app := finding.Fault.App; app.Rendered != model.Full {
		for _, gap := range app.Gaps {
			if gap.Covered {
				notChecked = appendNew(notChecked, "the real objects behind the catalog's stand-ins: "+gap.Reason)
			} else {
				notChecked = appendNew(notChecked, "what wasn't rendered: "+gap.Reason)
			}
		}
	}
	return checked, notChecked
}

// unfinished counts the apps of a finding's world that faults at least as strong hold up.
func unfinished(state *engine.Result, like *model.Finding) int {
	apps := map[*model.App]bool{}
	for _, f := range state.Faults {
		if f.World == like.World && f.Verdict.Strength() >= like.Verdict.Strength() && (!f.Fault.Tentative || f.ID == like.ID) {
			apps[f.Fault.App] = true
			for _, app := range f.Fault.Affects {
				apps[app] = true
			}
		}
	}
	return len(apps)
}

func sideEffects(found *cure) []string {
	var effects []string
	for _, intent := range found.intents() {
		switch {
		case intent.Kind == model.SetHook && intent.Object.Kind != "Job" && intent.Object.Kind != "Pod":
			effects = appendNew(effects, intent.Object.String()+" is a hook, so each sync deletes it and makes it anew, and self-heal doesn't restore it")
		case intent.Kind == model.SetHook && len(intent.Object.Annotations().Phases()) > 1:
			effects = appendNew(effects, intent.Object.String()+" runs once on every sync, and no longer both before and after it")
		case intent.Kind == model.SetHook:
			effects = appendNew(effects, intent.Object.String()+" runs on every sync")
		case intent.Kind == model.SetValue:
			effects = appendNew(effects, intent.Object.String()+" no longer runs as a hook")
		case intent.Kind == model.AppOption && intent.Option == argo.ServerSideApply:
			effects = appendNew(effects, "every object of the app is applied and compared server-side, which can show defaults inside lists as a lasting difference")
		}
	}
	var restarts []string
	for _, edited := range found.edited {
		for _, workload := range edited.Restarts {
			restarts = appendNew(restarts, workload+" restarts")
		}
		if edited.Others > 0 {
			effects = append(effects, fmt.Sprintf("the file is shared, so %d more objects get the same change", edited.Others))
		}
	}
	if len(restarts) == 0 {
		return append(effects, "no pod restarts")
	}
	return append(effects, restarts...)
}
