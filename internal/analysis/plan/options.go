package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// SyncOptionsPath is where an Application lists its sync options.
func SyncOptionsPath() kube.Path { return kube.Path{"spec", "syncPolicy", "syncOptions"} }

// TurnedOff is the opposite of a sync option such as Prune=true.
func TurnedOff(option string) string { return optionName(option) + "=false" }

func optionName(option string) string {
	name, _, _ := strings.Cut(option, "=")
	return strings.TrimSpace(name)
}

// AddObjectOptions adds sync options to one object. They share one annotation, so they make one change, or none.
func AddObjectOptions(app *model.App, object *model.Object, options ...string) []model.Change {
	added := slices.DeleteFunc(slices.Clone(options), object.HasOption)
	if len(added) == 0 {
		return nil
	}
	change := model.Change{
		App: app, Object: object, Path: kube.AnnotationPath(argo.OptionsAnnotation),
		What: fmt.Sprintf("add %s to %s", strings.Join(added, " and "), object.Ref),
	}
	written := strings.TrimRight(object.Annotation(argo.OptionsAnnotation), ", \n")
	kept := object.Annotations().List(argo.OptionsAnnotation)
	for _, option := range added {
		if opposite := TurnedOff(option); object.HasOption(opposite) {
			kept = slices.DeleteFunc(kept, func(other string) bool { return other == opposite })
			written = strings.Join(kept, ",")
			change.Objection = fmt.Sprintf("%s sets %s, which is a decision that only its owner should reverse",
				object.Ref, opposite)
		}
	}
	change.Value = strings.TrimLeft(written+","+strings.Join(added, ","), ",")
	return []model.Change{change}
}

// AddAppOption adds a sync option to an Application, in place of another spelling or value of it.
func AddAppOption(app *model.App, option string) model.Change {
	change := model.Change{
		App: app, Target: model.OnApplication,
		Op: model.Insert, Path: SyncOptionsPath(), Value: option, Index: model.AtEnd,
		What: fmt.Sprintf("add %s to the sync options of %s", option, app.Object.Name),
	}
	for _, old := range app.Options {
		if strings.EqualFold(strings.TrimSuffix(optionName(old), "s"), strings.TrimSuffix(optionName(option), "s")) {
			change.Replaces = old
			change.What = fmt.Sprintf("replace %s with %s in %s", old, option, app.Object.Name)
			break
		}
	}
	return change
}

// OptionOnObjects gives each of some objects a sync option. There is no such plan if one of them can't be edited.
func (p Planner) OptionOnObjects(summary, option string, nodes []*model.Node) []Plan {
	if slices.ContainsFunc(nodes, p.isPinned) {
		return nil
	}
	plan := Of(summary)
	for _, node := range nodes {
		plan.Changes = append(plan.Changes, AddObjectOptions(node.App, node.Object, option)...)
	}
	return []Plan{plan}
}

// OptionOnApp gives the app a sync option. It leaves alone one that someone turned off on purpose.
func (p Planner) OptionOnApp(summary, option, sideEffect string) []Plan {
	if p.App.HasOption(option) || p.App.HasOption(TurnedOff(option)) {
		return nil
	}
	change := AddAppOption(p.App, option)
	change.SideEffect = sideEffect
	return append(moveStrayOption(summary, change, option), Of(summary, change))
}

func (p Planner) skipDryRun() []Plan {
	nodes := p.Waiters()
	plans := p.OptionOnObjects("let "+NameFirst(nodes)+" past validation before the CRD exists", argo.SkipDryRun, nodes)
	if p.Graph.World.Argo.Version.AtLeast(3, 1) {
		plans = append(plans, p.OptionOnApp("let the app past validation before its CRDs exist", argo.SkipDryRun, "")...)
	}
	return plans
}
