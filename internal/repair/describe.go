package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/diff"
	"github.com/syncmend/syncmend/internal/text"
)

// describeAll gives each patch's findings their fix. after is the scan with all patches.
func (r *repairer) describeAll(patches []*patch, after *engine.Result) {
	claimed := map[*engine.Ruling]bool{}
	all := union(patches...)
	for _, ruling := range slices.Concat(all.leads, all.alsoCures) {
		claimed[ruling] = true
	}
	// Some findings go only with several patches, or with one that was never judged alone.
	for _, ruling := range r.before.Rulings {
		if claimed[ruling] || !needsCure(ruling) || len(patches) == 0 || !r.isGone(after, ruling) {
			continue
		}
		reachesIt := func(p *patch) bool {
			return slices.ContainsFunc(p.reach(), func(app model.Reached) bool { return app.App == ruling.Fault.App.Name })
		}
		nearest := patches[max(slices.IndexFunc(patches, reachesIt), 0)]
		nearest.alsoCures = append(nearest.alsoCures, ruling)
	}
	for _, p := range patches {
		r.describe(p, after, len(patches))
	}
}

// describe gives the findings that one patch cures all that a reviewer needs to merge it.
func (r *repairer) describe(found *patch, after *engine.Result, patches int) {
	lead := found.leads[0]
	edits := r.edits(found.files)
	shown := diff.Of(edits, r.before.Report.Secrets)
	fix := model.Fix{
		State: model.Patch, Edits: edits, Diff: shown.Text, DiffMasked: shown.Masked, Summary: summaryOf(found.plans),
		Reach: found.reach(), SideEffects: sideEffects(found),
		Checked: r.checked(lead.Fault, after, patches), NotChecked: notChecked(lead.Fault.App),
	}
	for _, edited := range found.edited {
		fix.Changes = append(fix.Changes, edited.Lines...)
	}
	changes := found.changes()
	for _, ruling := range found.leads {
		fix.AfterMerge = appendNew(fix.AfterMerge, afterMerge(ruling.Fault, changes)...)
		ruling.Finding.Actionable = true
	}
	if advice := r.session.Pass(lead.Fault.Graph).Advise(lead.Fault); advice.BesidePatch {
		fix.Advice = advice.Text
		fix.Snippet = advice.Snippet
	}
	give := func(ruling *engine.Ruling) {
		own := fix
		if !ruling.Ambiguous {
			own.Advice = strings.TrimSpace(own.Advice + " " + ruling.Advice)
		}
		own.ChainAfter = chainAfter(ruling.Finding, after)
		r.noteUnpatched(&own, ruling, after)
		ruling.Finding.Fix = &own
	}
	give(lead)
	for _, ruling := range slices.Concat(found.leads[1:], found.alsoCures) {
		if slices.Contains(found.leads, ruling) || r.isGone(after, ruling) {
			give(ruling)
			lead.Finding.Fix.Cures = append(lead.Finding.Fix.Cures, ruling.Fault.ID)
		}
	}
}

// noteUnpatched names the apps of a finding that its patch leaves as they are.
func (r *repairer) noteUnpatched(fix *model.Fix, ruling *engine.Ruling, after *engine.Result) {
	reason := ""
	for _, fault := range ruling.Faults() {
		if r.remaining(after, fault) == nil {
			continue
		}
		fix.Unpatched = appendNew(fix.Unpatched, fault.App.Name)
		if reason == "" {
			reason, _ = r.pins.Pinned(fault.Graph.World, fault.App, nil)
		}
	}
	if len(fix.Unpatched) > 0 {
		note := "The patch leaves the fault in " + strings.Join(fix.Unpatched, ", ") + ": " +
			asSentenceEnd(cmp.Or(reason, "no safe edit was found there"))
		fix.Advice = strings.TrimSpace(note + " " + fix.Advice)
	}
}

// maxSummaries bounds the plans that a patch's title names.
const maxSummaries = 3

func summaryOf(plans []plan.Plan) string {
	var summaries []string
	for _, applied := range plans {
		summaries = appendNew(summaries, applied.Summary)
	}
	if more := len(summaries) - maxSummaries; more > 0 {
		summaries = append(summaries[:maxSummaries], "and "+text.Count(more, "more change"))
	}
	return strings.Join(summaries, "; ")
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

func (r *repairer) checked(fault *model.Fault, after *engine.Result, patches int) []string {
	const rendered = "rendered again with the patch, only the intended fields differ"
	if len(fault.Differences) > 0 {
		against := "the live object"
		if first := fault.Differences[0]; first.Foreseen || first.Cause == model.Random {
			against = "what the repo says of the live object"
		}
		return []string{rendered, "compared again with " + against + " as Argo CD would, the difference is gone"}
	}
	if fault.Order == nil {
		return []string{rendered, "the same check no longer finds the fault, and a simulated cold boot has no new one"}
	}
	total := len(graphNamed(after, fault.Graph.World.Name).World.Apps)
	outcome := "completes"
	if fault.Verdict != model.Blocks {
		outcome = "completes, even with slow providers,"
	}
	was, is := total-unfinished(r.before, fault), total-unfinished(after, fault)
	var boot string
	switch {
	case is <= was:
		boot = fmt.Sprintf("a simulated cold boot no longer has this fault, and has no new one; other faults still hold "+
			"up %d of %d apps", total-is, total)
	case patches > 1:
		boot = fmt.Sprintf("a simulated cold boot %s %d of %d apps today, and %d with the %d patches of this run, with no "+
			"new fault", outcome, was, total, is, patches)
	default:
		boot = fmt.Sprintf("a simulated cold boot %s %d of %d apps before this change and %d after it, with no new fault",
			outcome, was, total, is)
	}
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
	if len(restarts) == 0 && !slices.ContainsFunc(found.changes(), mayReleasePods) {
		return append(effects, "no pod restarts")
	}
	return append(effects, restarts...)
}

// mayReleasePods reports whether a change lets through a pod template that the cluster doesn't have yet.
func mayReleasePods(change model.Change) bool {
	isOfWorkload := change.Object != nil && change.Object.GroupKind().IsWorkload()
	return change.Restores != nil || (isOfWorkload && change.Path[0] != "metadata" && change.InPlace)
}
