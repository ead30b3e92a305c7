package argoconfig

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source"
)

// Finder holds what is known apart from any world.
type Finder struct {
	Runner worker.Runner
	Tree   *source.Tree
	// Declarations are those of the repo's files that may belong to the world. A later one outranks an earlier one.
	Declarations []*Declaration
	// Stated outranks all that is found.
	Stated config.ArgoCD
}

// ForRendering guesses, before anything is rendered, at the settings that rendering depends on.
func (f Finder) ForRendering() model.ArgoSettings {
	return f.renderSettings(f.merge(f.Declarations))
}

func (f Finder) renderSettings(found *Declaration) model.ArgoSettings {
	return model.ArgoSettings{
		Version:            cmp.Or(versionIn(f.Stated.Version), found.version()),
		NewGitFileGlobbing: found.settings[globbingKey] == "true",
	}
}

// Find returns a world's settings, and notes on the health checks that can't be run. The only error is the context's.
func (f Finder) Find(ctx context.Context, world *model.World) (model.ArgoSettings, []model.Note, error) {
	deployed := findInstall(world)
	isForeign := func(d *Declaration) bool { return deployed.foreign[d.Location.File] }
	f.Declarations = slices.DeleteFunc(slices.Clone(f.Declarations), isForeign)
	isUnowned := func(d *Declaration) bool { return !deployed.owns(d.Location.File) }
	owned := slices.DeleteFunc(slices.Clone(f.Declarations), isUnowned)
	found := f.combine(deployed, owned)

	settings := f.renderSettings(found)
	settings.KustomizeBuildOptions = cmp.Or(f.Stated.KustomizeBuildOptions, found.settings[buildOptionsKey])
	settings.BuildOptionsKnown = deployed.seesSettings || settings.KustomizeBuildOptions != ""
	settings.Diff = argo.DiffSettingsIn(found.settings)
	settings.Location, settings.Files = f.locations(deployed, owned, world)
	// What Argo CD can't read filters nothing.
	_ = yaml.Unmarshal([]byte(found.settings[exclusionsKey]), &settings.Filter.Exclusions)
	_ = yaml.Unmarshal([]byte(found.settings[inclusionsKey]), &settings.Filter.Inclusions)
	settings.GlobalProjects = found.settings[globalProjectsKey] != ""
	enabled, _ := strconv.ParseBool(found.settings[progressiveKey]) // Anything else is false.
	switch {
	case f.Stated.ProgressiveSyncs != nil:
		settings.ProgressiveSyncs = switchOf(*f.Stated.ProgressiveSyncs)
	case enabled, deployed.seesParameters:
		settings.ProgressiveSyncs = switchOf(enabled)
	}
	if deployed.seesSettings {
		settings.AppHealthCheck.Waits = model.Off
	}
	checks := healthChecks(found.settings)
	settings.HealthScripts = confinedScripts(checks)
	var notes []model.Note
	for _, message := range f.probe(ctx, checks, world, &settings) {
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
			Waits:           switchOf(stated != config.CheckNone),
			NeedsSynced:     stated == config.CheckSynced,
			PassesRunning:   stated == config.CheckSynced,
			FailsOnDegraded: stated == config.CheckHealth,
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
func (f Finder) combine(deployed install, owned []*Declaration) *Declaration {
	files := f.merge(slices.Concat(f.Declarations, owned))
	declarations := deployed.declarations
	if deployed.unpatched {
		declarations = append([]*Declaration{{settings: files.settings, image: f.merge(owned).image}}, declarations...)
	} else if len(deployed.declarations) > 0 {
		// A kustomization may patch what a chart that is out of reach yields.
		patches := slices.DeleteFunc(slices.Clone(owned), func(c *Declaration) bool { return !c.patches })
		if slices.ContainsFunc(deployed.apps, func(app *model.App) bool { return app.Rendered != model.Full }) {
			declarations = append(slices.Clone(declarations), &Declaration{settings: f.merge(patches).settings})
		}
	}
	found := f.merge(declarations)
	for key, value := range files.settings {
		seen := deployed.seesSettings
		if key == progressiveKey || key == globbingKey || key == argo.ServerSideDiffKey {
			seen = deployed.seesParameters
		}
		if _, set := found.settings[key]; !set && !seen {
			found.settings[key] = value
		}
	}
	// An install that follows a branch is of no version, whatever an old file says.
	if !found.version().Known() && !deployed.unpatched {
		found.image = files.image
		found.release = files.release
	}
	return found
}

func (f Finder) merge(declarations []*Declaration) *Declaration {
	all := newDeclaration(model.Location{})
	for _, declared := range declarations {
		// The flag and the parameter are two ways to the same end, and a ConfigMap's default doesn't undo the flag.
		wasProgressive := all.settings[progressiveKey] == "true"
		maps.Copy(all.settings, declared.settings)
		if wasProgressive {
			all.settings[progressiveKey] = "true"
		}
		for key, file := range declared.included {
			if text, err := f.Tree.ReadFile(file); err == nil {
				all.set(key, string(text))
			}
		}
		all.image = cmp.Or(declared.image, all.image)
		all.release = cmp.Or(declared.release, all.release)
	}
	return all
}

// locations returns where advice on the settings belongs, and the files that hold them. A file that also defines an
// Application is not among those, since that Application's options must stay open to repair.
func (f Finder) locations(deployed install, owned []*Declaration, world *model.World) (model.Location, []string) {
	var best model.Location
	bestRank := 0
	files := map[string]bool{}
	for rank, declarations := range [][]*Declaration{f.Declarations, deployed.declarations, owned} {
		for _, declared := range declarations {
			if !declared.configures || declared.Location.File == "" {
				continue
			}
			if rank != 1 {
				files[declared.Location.File] = true
			}
			for _, file := range declared.included {
				files[file] = true
			}
			if r := 1 + 3*rank + declared.relevance(); r > bestRank {
				best, bestRank = declared.Location, r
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
	if best.File == "" && len(deployed.declarations) > 0 {
		best = deployed.declarations[0].Location
	}
	return best, slices.Sorted(maps.Keys(files))
}

// relevance prefers the place of a health check, then any place for one, to that of the other settings.
func (c *Declaration) relevance() int {
	switch {
	case len(healthChecks(c.settings)) > 0:
		return 2
	case c.parametersOnly:
		return 0
	}
	return 1
}
