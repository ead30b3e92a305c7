package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/diff"
	"github.com/syncmend/syncmend/internal/repair/edit"
)

// describe gives a finding, and the others that the same patch cures, all that a reviewer needs to merge it.
func (r *repairer) describe(found *patch) {
	fault, finding := found.ruling.Fault, found.ruling.Finding
	edits := edit.WithoutLinks(r.before.Tree, r.edits(found.state))
	shown := diff.Of(edits)
	fix := model.Fix{
		State: model.Patch, Edits: edits, Diff: shown.Text, DiffMasked: shown.Masked,
		Reach: found.reach(), SideEffects: sideEffects(found), AfterMerge: afterMerge(fault, found.changes()),
		Checked: r.checked(fault, found.state), NotChecked: notChecked(fault.App),
	}
	if advice := r.session.Pass(fault.Graph).Advise(fault); advice.BesidePatch {
		fix.Advice = advice.Text
		fix.Snippet = advice.Snippet
	}
	var summaries []string
	for i, edited := range found.edited {
		summaries = appendNew(summaries, found.plans[i].Summary)
		fix.Changes = append(fix.Changes, edited.Lines...)
	}
	fix.Summary = strings.Join(summaries, "; ")

	for _, other := range r.before.Rulings {
		needsPatch := other.Fault.Strength() > model.Heals.Strength() || other.Fault.Curable
		if other != found.ruling && needsPatch && !isPatched(other) && r.isGone(found.state, other) {
			shared := fix
			shared.ChainAfter = chainAfter(other.Finding, found.state)
			other.Finding.Fix = &shared
			found.alsoCures = append(found.alsoCures, other.Fault.ID)
		}
	}
	fix.Cures = found.alsoCures
	fix.ChainAfter = chainAfter(finding, found.state)
	finding.Fix = &fix
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func chainAfter(finding *model.Finding, after *engine.Result) []model.Link {
	graph := graphNamed(after, finding.World)
	chain := slices.Clone(finding.Chain)
	for i, link := range chain {
		isLinked := func(node *model.Node) bool { return node.Ref.Kind == link.Kind && node.Ref.Name == link.Name }
		for _, app := range graph.World.Apps {
			if app.Name != link.App || link.Step == "" {
				continue
			}
			if at := slices.IndexFunc(graph.Nodes[app], isLinked); at >= 0 {
				chain[i].Step = graph.Nodes[app][at].Step.String()
			}
		}
	}
	return chain
}

func (r *repairer) checked(fault *model.Fault, after *engine.Result) []string {
	const rendered = "rendered again with the patch, only the intended fields differ"
	if fault.Order == nil {
		return []string{rendered, "the same check no longer finds the fault, and a simulated cold boot has no new one"}
	}
	total := len(graphNamed(after, fault.Graph.World.Name).World.Apps)
	outcome := "completes"
	if fault.Verdict != model.Blocks {
		outcome = "completes, even with slow providers,"
	}
	boot := fmt.Sprintf("a simulated cold boot %s %d of %d apps before this change and %d after it, with no new fault",
		outcome, total-unfinished(r.before, fault), total, total-unfinished(after, fault))
	return []string{rendered, boot}
}

func notChecked(app *model.App) []string {
	all := []string{"a real cluster"}
	if app.Rendered == model.Full {
		return all
	}
	for _, gap := range app.Gaps {
		if gap.Covered {
			all = appendNew(all, "the real objects behind the catalog's stand-ins: "+gap.Reason)
		} else {
			all = appendNew(all, "what wasn't rendered: "+gap.Reason)
		}
	}
	return all
}

// unfinished counts the apps of a fault's world that broken orders at least as strong hold up.
func unfinished(state *engine.Result, like *model.Fault) int {
	apps := map[*model.App]bool{}
	for _, fault := range state.Faults {
		isComparable := fault.Graph.World.Name == like.Graph.World.Name && fault.Strength() >= like.Strength()
		counts := !fault.IsTentative() || fault.ExactID == like.ExactID
		if fault.Order == nil || !isComparable || !counts {
			continue
		}
		apps[fault.App] = true
		for _, app := range fault.Order.Affects {
			apps[app] = true
		}
	}
	return len(apps)
}

func sideEffects(found *patch) []string {
	var effects, restarts []string
	for _, change := range found.changes() {
		if change.SideEffect != "" {
			effects = appendNew(effects, change.SideEffect)
		}
	}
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
