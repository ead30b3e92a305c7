// Package argoconfig finds the version and the settings of the Argo CD that runs a world.
//
// What a world's apps deploy is believed in full, so a setting that it lacks is off. A file that nothing deploys may
// be applied by hand or not at all: it can turn a setting on, and never off.
package argoconfig

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source"
)

// Finder holds what is known apart from any world.
type Finder struct {
	Runner worker.Runner
	Tree   *source.Tree
	// Clues are those of the repo's files that may belong to the world. A later one outranks an earlier one.
	Clues []*Clue
	// Stated outranks all that is found.
	Stated config.ArgoCD
}

// ForRendering guesses, before anything is rendered, at the settings that rendering depends on.
func (f Finder) ForRendering() model.ArgoSettings {
	return f.renderSettings(f.merge(f.Clues))
}

func (f Finder) renderSettings(found *Clue) model.ArgoSettings {
	return model.ArgoSettings{
		Version:               cmp.Or(versionIn(f.Stated.Version), found.version()),
		KustomizeBuildOptions: cmp.Or(f.Stated.KustomizeBuildOptions, found.settings[buildOptionsKey]),
	}
}

// Find returns a world's settings, and notes on the health checks that can't be run. The only error is the context's.
func (f Finder) Find(ctx context.Context, world *model.World) (model.ArgoSettings, []model.Note, error) {
	deployed := findInstall(world)
	f.Clues = slices.DeleteFunc(slices.Clone(f.Clues), func(c *Clue) bool { return deployed.foreign[c.Location.File] })
	owned := slices.DeleteFunc(slices.Clone(f.Clues), func(c *Clue) bool { return !deployed.owns(c.Location.File) })
	found := f.combine(deployed, owned)

	settings := f.renderSettings(found)
	settings.Location, settings.Files = f.places(deployed, owned, world)
	switch enabled, err := strconv.ParseBool(found.settings[progressiveKey]); {
	case f.Stated.ProgressiveSyncs != nil:
		settings.ProgressiveSyncs = switchOf(*f.Stated.ProgressiveSyncs)
	case enabled && err == nil || deployed.seesParameters:
		settings.ProgressiveSyncs = switchOf(enabled)
	}
	if deployed.seesSettings {
		settings.AppHealthCheck.Waits = model.Off
	}
	var notes []model.Note
	for _, message := range f.probe(ctx, healthChecks(found.settings), world, &settings) {
		note := model.Note{Message: message}
		if settings.Location.File != "" {
			note.Location = new(settings.Location)
		}
		notes = append(notes, note)
	}
	if !deployed.seesSettings && settings.AppHealthCheck.Waits == model.Off {
		settings.AppHealthCheck.Waits = model.Unset
	}
	if stated := f.Stated.ApplicationHealthCheck; stated != "" {
		settings.AppHealthCheck = model.AppHealthCheck{
			Waits: switchOf(stated != config.CheckNone), NeedsSynced: stated == config.CheckSynced, FailsOnDegraded: stated == config.CheckHealth,
		}
	}
	return settings, notes, ctx.Err()
}

func switchOf(on bool) model.Switch {
	if on {
		return model.On
	}
	return model.Off
}

// combine takes from the files only what the deployed install leaves open.
func (f Finder) combine(deployed install, owned []*Clue) *Clue {
	files := f.merge(slices.Concat(f.Clues, owned))
	clues := deployed.clues
	if deployed.unpatched {
		clues = append([]*Clue{{settings: files.settings, image: f.merge(owned).image}}, clues...)
	} else if len(deployed.clues) > 0 {
		// A kustomization may patch what a chart that is out of reach yields.
		patches := slices.DeleteFunc(slices.Clone(owned), func(c *Clue) bool { return !c.patches })
		if slices.ContainsFunc(deployed.apps, func(app *model.App) bool { return app.Rendered != model.Full }) {
			clues = append(slices.Clone(clues), &Clue{settings: f.merge(patches).settings})
		}
	}
	found := f.merge(clues)
	for key, value := range files.settings {
		seen := deployed.seesSettings
		if key == progressiveKey {
			seen = deployed.seesParameters
		}
		if _, set := found.settings[key]; !set && !seen {
			found.settings[key] = value
		}
	}
	// An install that follows a branch is of no version, whatever an old file says.
	if !found.version().Known() && !deployed.unpatched {
		found.image, found.release = files.image, files.release
	}
	return found
}

func (f Finder) merge(clues []*Clue) *Clue {
	all := newClue(model.Location{})
	for _, clue := range clues {
		// The flag and the parameter are two ways to the same end, and a ConfigMap's default doesn't undo the flag.
		wasProgressive := all.settings[progressiveKey] == "true"
		maps.Copy(all.settings, clue.settings)
		if wasProgressive {
			all.settings[progressiveKey] = "true"
		}
		for key, file := range clue.included {
			if text, err := f.Tree.ReadFile(file); err == nil {
				all.set(key, string(text))
			}
		}
		all.image, all.release = cmp.Or(clue.image, all.image), cmp.Or(clue.release, all.release)
	}
	return all
}

// places returns where advice on the settings belongs, and the files that hold them. A file that also defines an
// Application is not among those, since that Application's options must stay open to repair.
func (f Finder) places(deployed install, owned []*Clue, world *model.World) (model.Location, []string) {
	var best model.Location
	bestRank := 0
	files := map[string]bool{}
	for rank, clues := range [][]*Clue{f.Clues, deployed.clues, owned} {
		for _, clue := range clues {
			if !clue.configures || clue.Location.File == "" {
				continue
			}
			if rank != 1 {
				files[clue.Location.File] = true
			}
			for _, file := range clue.included {
				files[file] = true
			}
			if r := 1 + 3*rank + clue.relevance(); r > bestRank {
				best, bestRank = clue.Location, r
			}
		}
	}
	for _, app := range world.Apps {
		delete(files, app.Object.Origin.File)
		if app.Set != nil {
			for _, layer := range app.Set.Object.Origin.Layers {
				delete(files, layer.File)
			}
		}
	}
	if best.File == "" && len(deployed.clues) > 0 {
		best = deployed.clues[0].Location
	}
	return best, slices.Sorted(maps.Keys(files))
}

// relevance prefers the place of a health check, then any place for one, to that of the other settings.
func (c *Clue) relevance() int {
	switch {
	case len(healthChecks(c.settings)) > 0:
		return 2
	case c.parametersOnly:
		return 0
	}
	return 1
}
