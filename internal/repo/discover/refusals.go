package discover

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// markRefusedRenders makes a broken gap of each refusal that is sure, now that the world's Argo CD is known.
func (ld *load) markRefusedRenders(world *model.World) {
	for _, app := range world.Apps {
		for _, refusal := range app.Refusals {
			if !ld.isSure(world, app, refusal) {
				continue
			}
			app.Gaps = append(slices.Clip(app.Gaps), refusal.Gap)
			if app.Rendered != model.NotRendered {
				app.Rendered = model.Partial
			}
		}
	}
}

func (ld *load) isSure(world *model.World, app *model.App, refusal model.RenderRefusal) bool {
	if refusal.Unless == "" {
		return true
	}
	// A named version of Kustomize has options of its own.
	hasOwnOptions := slices.ContainsFunc(argo.SourcesOf(app.Object.Body), func(source argo.Source) bool {
		return source.Fields.Get("kustomize", "version") != nil
	})
	// Such an app may be read by an Argo CD that another cluster runs.
	isElsewhere := app.Parent != nil && app.Parent.Cluster != argo.InCluster
	isLifted := argo.HasBuildOption(world.Argo.KustomizeBuildOptions, refusal.Unless) ||
		ld.pluginBuildsWith(refusal.Unless)
	return world.Argo.BuildOptionsKnown && !isLifted && !hasOwnOptions && !isElsewhere
}

// pluginBuildsWith looks for a plugin that passes the option, since its discovery rules may give it any app.
func (ld *load) pluginBuildsWith(option string) bool {
	for _, f := range ld.index.files {
		for _, defined := range f.plugins {
			if argo.HasBuildOption(defined.command, option) {
				return true
			}
		}
	}
	return false
}

// addsRefusal reports whether another render of an app needs more than its present one, and than Argo CD is seen to
// allow.
func addsRefusal(world *model.World, app *model.App, refusals []model.RenderRefusal) bool {
	return slices.ContainsFunc(refusals, func(refusal model.RenderRefusal) bool {
		needsSame := func(old model.RenderRefusal) bool { return old.Unless == refusal.Unless }
		isLifted := argo.HasBuildOption(world.Argo.KustomizeBuildOptions, refusal.Unless)
		return refusal.Unless == "" || (!isLifted && !slices.ContainsFunc(app.Refusals, needsSame))
	})
}
