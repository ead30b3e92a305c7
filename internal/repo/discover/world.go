package discover

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/argoconfig"
)

// maxPasses bounds how often a world is built again with what the last pass has learnt.
const maxPasses = 5

func (ld *load) buildWorlds(ctx context.Context, groups []*group) ([]*model.World, error) {
	var worlds []*model.World
	bySignature := map[string]*group{}
	for _, g := range groups {
		world, err := ld.buildWorld(ctx, g, ld.finder(otherEnvironments(g, groups)))
		if err != nil {
			return nil, err
		}
		if len(groups) > 1 {
			key := signature(world)
			if first := bySignature[key]; first != nil {
				if g.environment != "" && g.environment != first.environment {
					ld.note(model.Location{}, "%s deploys the same as %s, so only that world is reported", g.name, first.name)
				}
				continue
			}
			bySignature[key] = g
		}
		worlds = append(worlds, world)
	}
	// With nothing to tell it from, a name such as that of a bootstrap values file would only mislead.
	if len(worlds) == 1 && !namesEnvironment(worlds[0].Name, groups[0].dir) {
		worlds[0].Name = defaultWorld
	}
	slices.SortFunc(worlds, func(a, b *model.World) int { return cmp.Compare(a.Name, b.Name) })
	return worlds, nil
}

func namesEnvironment(name, dir string) bool {
	return environmentWord.MatchString(name) || name == folderEnvironment(dir)
}

// otherEnvironments returns a test for the environments that are not a group's own.
func otherEnvironments(g *group, groups []*group) func(string) bool {
	return func(environment string) bool {
		if environment == "" || environment == g.environment || environment == g.name {
			return false
		}
		bothAreEnvironments := g.environment != "" && environmentWord.MatchString(environment)
		return bothAreEnvironments ||
			slices.ContainsFunc(groups, func(other *group) bool { return other.environment == environment })
	}
}

// finder looks for Argo CD's settings in the files that are neither unused nor another environment's.
func (ld *load) finder(conflicts func(environment string) bool) argoconfig.Finder {
	var shared, specific []*argoconfig.Declaration
	for _, f := range ld.index.files {
		if f.declared == nil || ld.unusedPath(f.name) != "" {
			continue
		}
		switch environment := fileEnvironment(f.name); {
		case environment == "":
			shared = append(shared, f.declared)
		case conflicts == nil || !conflicts(environment):
			specific = append(specific, f.declared)
		}
	}
	return argoconfig.Finder{
		Runner: ld.runner, Tree: ld.tree, Declarations: append(shared, specific...), Stated: ld.opts.Config.ArgoCD,
	}
}

func (ld *load) firstSetting(finder argoconfig.Finder) setting {
	settings := finder.ForRendering()
	return setting{
		version: settings.Version, newGlobbing: settings.NewGitFileGlobbing,
		clusters: ld.clusters(nil), apiVersions: map[string][]string{},
	}
}

// buildWorld renders a world until its renders no longer change the setting that they were made in.
func (ld *load) buildWorld(ctx context.Context, g *group, finder argoconfig.Finder) (*model.World, error) {
	roots := make([]appManifest, len(g.roots))
	for i, root := range g.roots {
		roots[i] = root.candidate.appManifest(root.object)
	}
	s := ld.firstSetting(finder)
	for pass := 1; ; pass++ {
		rendered, err := ld.renderPass(ctx, roots, s)
		if err != nil {
			return nil, err
		}
		world := rendered.world
		world.Name = g.name
		world.Bootstrap = ld.bootstrap(g, world)
		world.LooseProjects = ld.looseProjects()
		var notes []model.Note
		if world.Argo, notes, err = finder.Find(ctx, world); err != nil {
			return nil, err
		}
		next := ld.learn(rendered, s)
		isStable := !rendered.rootChanged && reflect.DeepEqual(next, s)
		if isStable || pass == maxPasses {
			for _, note := range slices.Concat(rendered.notes, notes) {
				ld.addNote(note)
			}
			ld.markRefusedRenders(world)
			return world, nil
		}
		s = next
	}
}

func (ld *load) learn(rendered *worldPass, last setting) setting {
	world := rendered.world
	objects := slices.Concat(selfRegistrations(world), world.Bootstrap)
	for _, app := range world.Apps {
		if app.Cluster == argo.InCluster {
			objects = append(objects, app.Objects...)
		}
	}
	next := setting{
		version:     world.Argo.Version,
		newGlobbing: world.Argo.NewGitFileGlobbing,
		clusters:    ld.clusters(objects), apiVersions: providedAPIs(world, rendered.readsCapabilities),
	}
	next.clusters.Reported = last.clusters.Reported
	if last.clusters.Reported.Name+last.clusters.Reported.Server == "" {
		next.clusters.Reported = ld.reportedCluster(world)
	}
	return next
}

// signature is equal for two worlds that deploy the same, as do two copies of one root.
func signature(world *model.World) string {
	var parts []string
	for _, app := range world.Apps {
		text := app.Object.JSON
		if app.Parent == nil && len(appsAmong(app.Objects)) > 0 {
			text = nil
		}
		parts = append(parts, fmt.Sprintf("%s %s %x", app.Name, app.Cluster, sha256.Sum256(text)))
	}
	for _, set := range world.Sets {
		parts = append(parts, set.Name)
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}
