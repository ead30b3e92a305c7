package boot

import (
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// premisesOf lists the ways to settle the settings that weren't found, where they matter. Argo CD's defaults come first.
func premisesOf(graph *model.Graph, gateSeen bool) []premise {
	settings := graph.World.Argo
	if gateSeen && settings.AppHealthCheck.Waits == model.Unset {
		settings.AppHealthCheck.Waits = model.On
	}
	premises := []premise{{gate: settings.AppHealthCheck.Waits == model.On, wholeChild: settings.AppHealthCheck.NeedsSynced, progressive: settings.ProgressiveSyncs == model.On}}
	if settings.AppHealthCheck.Waits == model.Unset && slices.ContainsFunc(graph.World.Apps, func(app *model.App) bool { return hasLaterStep(graph, app) }) {
		premises = append(premises, premise{gate: true, progressive: premises[0].progressive})
	}
	if settings.ProgressiveSyncs == model.Unset && slices.ContainsFunc(graph.World.Sets, func(set *model.AppSet) bool { return set.Steps > 0 }) {
		for _, assumed := range slices.Clone(premises) {
			assumed.progressive = true
			premises = append(premises, assumed)
		}
	}
	return premises
}

func hasLaterStep(graph *model.Graph, child *model.App) bool {
	creator := graph.Creator[child]
	if creator == nil || creator.Child == nil {
		return false
	}
	siblings := graph.Nodes[creator.App]
	return siblings[len(siblings)-1].Step != creator.Step
}

// weakest keeps each fault with the weakest verdict that any premise gives it. One that some premise does away with
// is tentative. Either way the fault names the premise.
func weakest(plays [][]*model.BrokenOrder, premises []premise) []*model.BrokenOrder {
	var indexes []map[identity]*model.BrokenOrder
	for _, faults := range plays {
		indexes = append(indexes, byIdentity(faults))
	}
	var kept []*model.BrokenOrder
	for at, faults := range plays {
		for _, fault := range faults {
			id := identities(fault)[0]
			repeated := false
			for i, index := range indexes {
				switch other := index[id]; {
				case i == at:
				case other != nil && other.Verdict == fault.Verdict:
					repeated = repeated || i < at
				case other != nil && other.Verdict.Strength() < fault.Verdict.Strength():
					// It is kept so that a patch can cure both forms.
					fault.Tentative, fault.Outranked, fault.Assumptions = true, true, premises[at].against(premises[i])
				default:
					fault.Tentative = fault.Tentative || other == nil
					if len(fault.Assumptions) == 0 {
						fault.Assumptions = premises[at].against(premises[i])
					}
				}
			}
			if !repeated {
				kept = append(kept, fault)
			}
		}
	}
	return kept
}

// against says what a premise takes for granted that another doesn't.
func (p premise) against(other premise) []string {
	var texts []string
	switch {
	case p.gate && !other.gate:
		texts = append(texts, "Argo CD has a health check for Applications (its settings are not in the repo)")
	case !p.gate && other.gate:
		texts = append(texts, "Argo CD has no health check for Applications (its settings are not in the repo)")
	}
	switch {
	case p.progressive && !other.progressive:
		texts = append(texts, "progressive syncs are enabled (that setting is not in the repo)")
	case !p.progressive && other.progressive:
		texts = append(texts, "progressive syncs are not enabled (that setting is not in the repo)")
	}
	return texts
}
