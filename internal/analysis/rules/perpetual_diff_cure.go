package rules

import (
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/drift"
	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// sameApp finds an app of an earlier render in this one, or returns nil.
func (p *Pass) sameApp(earlier *model.App) *model.App {
	for _, app := range p.Graph.World.Apps {
		if app.Name == earlier.Name && app.Cluster == earlier.Cluster {
			return app
		}
	}
	return nil
}

// diffPlans prefers making Git true to hiding a difference. Each later plan is for where the first can't be made.
func diffPlans(p *Pass, fault *model.Fault) []plan.Plan {
	isGone := func(d model.Difference) bool { return p.comparedNode(fault.App, d.Object) == nil }
	if slices.ContainsFunc(fault.Differences, isGone) {
		return nil
	}
	var plans []plan.Plan
	if kindOfDiff(fault.Differences[0]).isCuredInGit() {
		plans = p.matchLive(fault)
		if isAll(fault.Differences, drift.ServerMakes) {
			plans = append(plans, plan.ServerSideDiff(p.Graph.World, fault.App)...)
		}
	} else {
		plans = append(p.ignoreFields(fault), p.dropPlaceholders(fault)...)
	}
	for i := range plans {
		plans[i].LastResort = i > 0
	}
	return plans
}

func isAll(differences []model.Difference, test func(model.Difference) bool) bool {
	return !slices.ContainsFunc(differences, func(d model.Difference) bool { return !test(d) })
}

// objectsOf names the first object that has a difference, and counts the rest.
func objectsOf(differences []model.Difference) string {
	if more := len(byObject(differences)) - 1; more > 0 {
		return differences[0].Object.String() + " and " + text.Count(more, "more object")
	}
	return differences[0].Object.String()
}

// fieldsOf names the field, if all differences are in one of that name.
func fieldsOf(differences []model.Difference, otherwise string) string {
	key := differences[0].Path.LastKey()
	if isAll(differences, func(d model.Difference) bool { return d.Path.LastKey() == key }) {
		return key
	}
	return otherwise
}

func (p *Pass) matchLive(fault *model.Fault) []plan.Plan {
	var changes []model.Change
	for _, d := range fault.Differences {
		_, wasList := d.GitValue.([]any)
		isReordered := wasList && d.Cause == model.Respelt
		lacksValue := d.Hidden && d.Cause != model.Dropped
		object := p.comparedNode(fault.App, d.Object).Object
		if isReordered || lacksValue || d.Unproven || isNeverPatched(object, d.Path) || governsDeletion(d) {
			return nil
		}
		change := plan.MatchLive(fault.App, object, d)
		switch d.Cause {
		case model.Defaulted:
			change.SideEffect = "nothing changes on the cluster; Git states these defaults from now on, also if a later " +
				"version has others"
		case model.Dropped:
			change.SideEffect = "nothing changes on the cluster, which never stored what is removed"
		default:
			change.SideEffect = "nothing changes on the cluster, which holds this spelling already"
		}
		changes = append(changes, change)
	}
	objects := objectsOf(fault.Differences)
	summary := fmt.Sprintf("write %s of %s as the cluster stores it", fieldsOf(fault.Differences, "each value"), objects)
	if isAll(fault.Differences, func(d model.Difference) bool { return d.Cause == model.Dropped }) {
		summary = fmt.Sprintf("remove %s from %s", fieldsOf(fault.Differences, "what the cluster drops"), objects)
	} else if fault.Differences[0].Cause == model.Defaulted {
		summary = "write out the defaults of " + objects
	}
	return []plan.Plan{plan.Of(summary, changes...)}
}

// governsDeletion is true of finalizers, and of an Application's automated sync with its prune.
func governsDeletion(d model.Difference) bool {
	isApplication := d.Object.Is(argo.Group, argo.ApplicationKind)
	return d.Path.LastKey() == "finalizers" || (isApplication && slices.Contains(d.Path, any("automated")))
}

func (p *Pass) ignoreFields(fault *model.Fault) []plan.Plan {
	var changes []model.Change
	for _, differences := range byObject(fault.Differences) {
		node := p.comparedNode(fault.App, differences[0].Object)
		var paths []kube.Path
		for _, d := range differences {
			if d.Cause != model.Autoscaled || !p.isIgnored(node, d.Path, drift.ScaleManager) {
				paths = append(paths, d.Path)
			}
		}
		if paths != nil {
			change := plan.Ignore(node, paths)
			change.SideEffect = whatIgnoringHides(node, fault.Differences, differences)
			changes = append(changes, change)
		}
	}
	lead := fault.Differences[0]
	fields, objects := fieldsOf(fault.Differences, "some fields"), objectsOf(fault.Differences)
	summary := fmt.Sprintf("leave %s of %s to %s", fields, objects, lead.Writer)
	switch lead.Cause {
	case model.Random:
		summary = fmt.Sprintf("keep the live %s of %s", fieldsOf(fault.Differences, "values"), objects)
	case model.Autoscaled:
		summary = fmt.Sprintf("leave the replicas of %s to the autoscaler", objects)
	}
	return []plan.Plan{plan.Of(summary, append(changes, plan.RespectIgnored(fault.App)...)...)}
}

// whatIgnoringHides has the same words for all objects of a fault, so that they are said once.
func whatIgnoringHides(node *model.Node, all, own []model.Difference) string {
	effect := fmt.Sprintf("Argo CD no longer shows or applies a change to %s of %s, from Git or on the cluster; "+
		"Git's value is used only to create the object", fieldsOf(all, "these fields"), objectsOf(all))
	for _, d := range own {
		// Argo CD carries an ignored field over by a merge patch, which replaces a custom resource's list whole.
		if d.Path.InList() && !drift.IsBuiltIn(node.Object) {
			return effect + "; a sync may also keep the rest of the list around " + d.Field + " as it is live"
		}
		if d.Cause == model.Random && d.Path.IsUnder(kube.Path{"spec", "template", "metadata"}) {
			return effect + "; " + d.Field + " no longer restarts the pods of " + node.Ref.String()
		}
	}
	return effect
}

// dropPlaceholders removes the empty values that only hold a place for a controller's.
func (p *Pass) dropPlaceholders(fault *model.Fault) []plan.Plan {
	var changes []model.Change
	for _, d := range fault.Differences {
		isEmpty := d.GitValue == "" || d.GitValue == drift.EmptyBundle
		if d.Cause != model.Controlled || !isEmpty || d.Unproven {
			return nil
		}
		change := plan.RemoveField(fault.App, p.comparedNode(fault.App, d.Object).Object, d.Path)
		change.SideEffect = "the next sync may clear " + d.Path.LastKey() + " once, until " + d.Writer + " sets it again"
		changes = append(changes, change)
	}
	return []plan.Plan{plan.Of("remove the placeholder from "+objectsOf(fault.Differences), changes...)}
}

// diffIsCured runs the comparison again on the patched render.
func diffIsCured(after *Pass, fault *model.Fault) bool {
	app := after.sameApp(fault.App)
	if app == nil {
		return false
	}
	kind := kindOfDiff(fault.Differences[0])
	compared := drift.ForApp(after.Graph, app, after.Snapshot, drift.AfterNextSync)
	for _, before := range byObject(fault.Differences) {
		node := after.comparedNode(app, before[0].Object)
		if node == nil {
			return false
		}
		remains := func(now model.Difference) bool {
			return slices.ContainsFunc(before, func(d model.Difference) bool { return now.Path.IsUnder(d.Path) })
		}
		// A field that is only hidden would still be overwritten by each sync.
		isOverwritten := func(d model.Difference) bool {
			if kind.isCuredInGit() || (d.Cause != model.Random && node.Object.Body.At(d.Path) == nil) {
				return false
			}
			isKept := kind != scaledReplicas || compared.Ignores(node, d.Path, drift.ScaleManager)
			return !isKept || !app.HasOption(argo.RespectIgnoreDifferences)
		}
		if slices.ContainsFunc(compared.Compare(node), remains) || slices.ContainsFunc(before, isOverwritten) {
			return false
		}
	}
	return true
}
