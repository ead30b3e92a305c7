package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/model"
)

// family names the one change that cures a broken order and others like it, or is "".
func (o Order) family(rule string) string {
	waiter := o.Chain[0].Waiter
	switch {
	case rule == stageOrderID:
		return "" // its cure is the step that the author meant
	case o.needsLongerRetry():
		return "retry:" + creatorKey(o.Graph.World, o.App)
	case o.Mechanism == model.LateStep && o.Misordered == o.App && waiter != nil:
		// One object may lack other things in each world.
		return "waiter:" + rule + ":" + nodeKey(waiter, wholeName)
	}
	return ""
}

func (o Order) needsLongerRetry() bool {
	return o.Mechanism == model.Race && o.Verdict == model.Latches && o.App.SyncsByItself()
}

// creatorKey is the same for the apps that one ApplicationSet or one parent makes, and for a world's roots.
func creatorKey(world *model.World, app *model.App) string {
	switch {
	case app.Set != nil:
		return app.Set.Object.Origin.File + ":" + app.Set.Name
	case app.Parent != nil:
		return appKey(app.Parent)
	}
	return world.Name
}

// maxNamedProviders bounds the list in a message.
const maxNamedProviders = 4

// MessageForAll words the faults of one finding. The first is told in full.
func MessageForAll(faults []*model.Fault) string {
	lead := faults[0]
	if strings.HasPrefix(lead.Family, alike) {
		return lead.Message + likewise(faults)
	}
	apps, waiting := map[string]bool{}, map[string]int{}
	for _, fault := range faults {
		if provider := fault.RacesWith(); provider != nil {
			apps[fault.App.Name] = true
			waiting[provider.Name]++
		}
	}
	if lead.RacesWith() == nil || !strings.HasPrefix(lead.Family, "retry:") {
		return lead.Message
	}
	providers := slices.SortedFunc(maps.Keys(waiting), func(a, b string) int {
		return cmp.Or(waiting[b]-waiting[a], strings.Compare(a, b))
	})
	if len(apps) > 1 {
		verb := "is"
		if len(providers) > 1 {
			verb = "are"
		}
		return fmt.Sprintf("%d apps give up unless %s %s ready in time, and the same longer retry covers them all; in %s, %s",
			len(apps), listSome(providers), verb, lead.App.Name, lead.Message)
	}
	others := slices.DeleteFunc(providers, func(name string) bool { return name == lead.RacesWith().Name })
	if len(others) == 0 {
		return lead.Message
	}
	return lead.Message + "; it also races with " + listSome(others) + ", and one longer retry covers them all"
}

// alike starts the family of faults that are one mistake, made in several objects.
const alike = "alike:"

func likewise(faults []*model.Fault) string {
	seen := map[string]bool{faults[0].ID: true}
	var others []string
	for _, fault := range faults {
		if !seen[fault.ID] {
			seen[fault.ID] = true
			others = append(others, fault.At.Object.String())
		}
	}
	if len(others) == 0 {
		return ""
	}
	return "; likewise " + listInWords(others)
}

func listSome(names []string) string {
	last := len(names) - 1
	switch {
	case last == 0:
		return names[0]
	case last > maxNamedProviders:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamedProviders], ", "), len(names)-maxNamedProviders)
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// Group is faults of one world that are planned for as one.
type Group []*model.Fault

// Groups sorts faults into those that one plan cures: a world's lost races, and the deadlocks among one app's steps.
// Each other fault is a group by itself.
func Groups(faults []*model.Fault) []Group {
	var groups []Group
	at := map[any]int{}
	for _, fault := range faults {
		key := GroupKey(fault)
		if _, seen := at[key]; !seen {
			at[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[at[key]] = append(groups[at[key]], fault)
	}
	return groups
}

// GroupKey is equal for the faults of one Group.
func GroupKey(fault *model.Fault) any {
	switch {
	case fault.Order == nil:
		return fault
	case strings.HasPrefix(fault.Family, "retry:"):
		return fault.Graph
	case fault.Order.Mechanism == model.LateStep:
		return fault.Order.Misordered
	}
	return fault
}

// PlansForAll lists the ways to cure a whole group, the best first.
func (p *Pass) PlansForAll(group Group) []plan.Plan {
	if len(group) == 1 {
		return p.Plans(group[0])
	}
	var planners []plan.Planner
	for _, fault := range group {
		planners = append(planners, p.planner(fault))
	}
	if group[0].Order.Mechanism == model.Race {
		return plan.RetryAll(planners)
	}
	return plan.ReorderAll(planners)
}
