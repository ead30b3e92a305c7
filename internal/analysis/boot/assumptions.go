package boot

import (
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// assumptions settle, for one play, what the repo may leave open.
type assumptions struct {
	// waitsForChildren is set when there is a health check for Applications, so that a wave waits for a child app.
	waitsForChildren bool
	// childMustBeSynced is set when that check asks for Synced as well as Healthy.
	childMustBeSynced bool
	// progressiveSyncs is set when ApplicationSets honour RollingSync.
	progressiveSyncs bool
	// stageWaitsForHooks is set when a RollingSync step waits for the operations of its apps to end.
	stageWaitsForHooks bool
	// retriesSkip is set when a wave that failed on a Degraded object counts as passed, where a retry skips that object.
	retriesSkip bool
	// stuck are the apps whose guesses count as true: likely needs, health checks that depend on the version of
	// Argo CD, and sizes that the catalog measured on another version of a chart.
	stuck map[*model.App]bool
	// allSoftNeeds makes every soft need of those apps count, not only the likely ones.
	allSoftNeeds bool
}

// possibleAssumptions lists the ways to settle the settings that weren't found and that matter to this world.
// Argo CD's defaults come first.
func possibleAssumptions(graph *model.Graph, healthCheckSeen bool) []assumptions {
	check, progressive := graph.World.Argo.AppHealthCheck, graph.World.Argo.ProgressiveSyncs
	if healthCheckSeen && check.Waits == model.Unset {
		check.Waits = model.On
	}
	variants := []assumptions{{
		waitsForChildren:  check.Waits == model.On,
		childMustBeSynced: check.NeedsSynced,
		progressiveSyncs:  progressive == model.On,
	}}
	couldDelayParent := func(app *model.App) bool { return hasLaterStep(graph, app) }
	if check.Waits == model.Unset && slices.ContainsFunc(graph.World.Apps, couldDelayParent) {
		variants = append(variants, assumptions{waitsForChildren: true, progressiveSyncs: progressive == model.On})
	}
	hasRollingSync := func(set *model.AppSet) bool { return set.Steps > 0 }
	if progressive == model.Unset && slices.ContainsFunc(graph.World.Sets, hasRollingSync) {
		for _, assumed := range slices.Clone(variants) {
			assumed.progressiveSyncs = true
			variants = append(variants, assumed)
		}
	}
	return variants
}

// hasLaterStep reports whether a child's parent has a step after the one that creates the child.
func hasLaterStep(graph *model.Graph, child *model.App) bool {
	creator := graph.Creator[child]
	if creator == nil || creator.Child == nil {
		return false
	}
	siblings := graph.Nodes[creator.App]
	return siblings[len(siblings)-1].Step != creator.Step
}

// mildest merges the plays of all variants. A fault that some variant lacks, or has in a milder form, becomes
// tentative. A fault that isn't the same in all of them says what it assumes.
func mildest(plays [][]*model.BrokenOrder, variants []assumptions) []*model.BrokenOrder {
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
					fault.Tentative = true
					fault.Outranked = true
					fault.Assumptions = variants[at].unlike(variants[i])
				default:
					fault.Tentative = fault.Tentative || other == nil
					if len(fault.Assumptions) == 0 {
						fault.Assumptions = variants[at].unlike(variants[i])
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

// unlike words the assumptions in which a differs from other.
func (a assumptions) unlike(other assumptions) []string {
	var texts []string
	switch {
	case a.waitsForChildren && !other.waitsForChildren:
		texts = append(texts, "Argo CD has a health check for Applications (its settings are not in the repo)")
	case !a.waitsForChildren && other.waitsForChildren:
		texts = append(texts, "Argo CD has no health check for Applications (its settings are not in the repo)")
	}
	switch {
	case a.progressiveSyncs && !other.progressiveSyncs:
		texts = append(texts, "progressive syncs are enabled (that setting is not in the repo)")
	case !a.progressiveSyncs && other.progressiveSyncs:
		texts = append(texts, "progressive syncs are not enabled (that setting is not in the repo)")
	}
	return texts
}
