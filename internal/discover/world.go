package discover

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/argoconfig"
	"github.com/syncmend/syncmend/internal/model"
)

// maxPasses bounds how often a world is grown again with what the last pass has learnt.
const maxPasses = 5

func (ld *load) growWorlds(ctx context.Context, groups []*group) ([]*model.World, error) {
	var worlds []*model.World
	seen := map[string]bool{}
	for _, g := range groups {
		world, err := ld.settle(ctx, g, ld.finder(rivalEnvironments(g, groups)))
		if err != nil {
			return nil, err
		}
		if len(groups) > 1 {
			key := signature(world)
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		worlds = append(worlds, world)
	}
	// With nothing to tell it from, a name such as that of a bootstrap values file would only mislead.
	if len(worlds) == 1 && !environmentWord.MatchString(worlds[0].Name) && worlds[0].Name != folderEnvironment(groups[0].dir) {
		worlds[0].Name = defaultWorld
	}
	slices.SortFunc(worlds, func(a, b *model.World) int { return cmp.Compare(a.Name, b.Name) })
	return worlds, nil
}

// rivalEnvironments returns a test for the environments that are not a group's own.
func rivalEnvironments(g *group, groups []*group) func(string) bool {
	return func(environment string) bool {
		if environment == "" || environment == g.environment || environment == g.name {
			return false
		}
		return g.environment != "" && environmentWord.MatchString(environment) ||
			slices.ContainsFunc(groups, func(other *group) bool { return other.environment == environment })
	}
}

// finder looks for Argo CD's settings in the files that are neither shelved nor another environment's.
func (ld *load) finder(isRival func(environment string) bool) argoconfig.Finder {
	var shared, specific []*argoconfig.Clue
	for _, f := range ld.index.files {
		if f.clue == nil || ld.shelf(f.name) != "" {
			continue
		}
		switch environment := fileEnvironment(f.name); {
		case environment == "":
			shared = append(shared, f.clue)
		case isRival == nil || !isRival(environment):
			specific = append(specific, f.clue)
		}
	}
	return argoconfig.Finder{Runner: ld.runner, Tree: ld.tree, Clues: append(shared, specific...), Stated: ld.opts.Config.ArgoCD}
}

func (ld *load) firstSetting(finder argoconfig.Finder) setting {
	argo := finder.ForRendering()
	return setting{version: argo.Version, buildOptions: argo.KustomizeBuildOptions, clusters: ld.clusters(nil), apiVersions: map[string][]string{}}
}

// settle grows a world until its renders no longer change the setting that they were made in.
func (ld *load) settle(ctx context.Context, g *group, finder argoconfig.Finder) (*model.World, error) {
	roots := make([]lead, len(g.roots))
	for i, root := range g.roots {
		roots[i] = root.candidate.lead(root.object)
	}
	s := ld.firstSetting(finder)
	for pass := 1; ; pass++ {
		grown, err := ld.grow(ctx, roots, s)
		if err != nil {
			return nil, err
		}
		world := grown.world
		world.Name, world.Bootstrap = g.name, ld.bootstrap(g, world)
		var notes []model.Note
		if world.Argo, notes, err = finder.Find(ctx, world); err != nil {
			return nil, err
		}
		next := ld.learn(grown, s)
		if pass == maxPasses || !grown.succeeded && reflect.DeepEqual(next, s) {
			for _, note := range slices.Concat(grown.notes, notes) {
				ld.addNote(note)
			}
			return world, nil
		}
		s = next
	}
}

func (ld *load) learn(grown *growth, last setting) setting {
	world := grown.world
	objects := slices.Clone(world.Bootstrap)
	for _, app := range world.Apps {
		if app.Cluster == model.InCluster {
			objects = append(objects, app.Objects...)
		}
	}
	next := setting{
		version: world.Argo.Version, buildOptions: world.Argo.KustomizeBuildOptions,
		clusters: ld.clusters(objects), apiVersions: providedAPIs(world, grown.readsCapabilities),
	}
	if next.clusters.Reported = last.clusters.Reported; last.clusters.Reported.Name+last.clusters.Reported.Server == "" {
		next.clusters.Reported = ld.reportedCluster(world)
	}
	return next
}

// growth is one pass over a world.
type growth struct {
	world *model.World
	// roots is the caller's, which a pass updates with their successors.
	roots []lead
	// succeeded is set when a root turned out to apply another version of itself.
	succeeded bool
	placed    map[placeKey][]*place
	// readsCapabilities holds the clusters with a chart that asks what they serve.
	readsCapabilities map[string]bool
	notes             []model.Note
}

type placeKey struct{ kind, name, home string }

// place is a lead's position in a world.
type place struct {
	lead
	visited
	parent *place
	// root is the index of the root that it descends from.
	root int
}

func (ld *load) grow(ctx context.Context, roots []lead, s setting) (*growth, error) {
	g := &growth{world: &model.World{}, roots: roots, placed: map[placeKey][]*place{}, readsCapabilities: map[string]bool{}}
	var level []*place
	for i, root := range roots {
		level = g.admit(level, &place{lead: root, root: i})
	}
	for depth, total := 1, len(level); len(level) > 0; depth++ {
		results, err := mapParallel(ctx, level, func(ctx context.Context, p *place) (visited, error) { return ld.visit(ctx, p.lead, s) })
		if err != nil {
			return nil, err
		}
		var next []*place
		for i, p := range level {
			p.visited = results[i]
			g.attach(p)
			switch total += len(p.children); {
			case len(p.children) == 0:
			case depth == MaxDepth:
				p.cutOff(fmt.Sprintf("its Applications are not followed: they nest past the limit of %d levels", MaxDepth))
			case total > MaxApps:
				p.cutOff(fmt.Sprintf("its Applications are not followed: the world passes the limit of %d Applications", MaxApps))
			default:
				for _, child := range p.children {
					next = g.admit(next, &place{lead: child, parent: p, root: p.root})
				}
			}
		}
		level = next
	}
	return g, nil
}

func (p *place) cutOff(reason string) {
	gap := model.Gap{Reason: reason, Location: locationOf(p.Object)}
	if p.set != nil {
		p.set.Gaps = append(p.set.Gaps, gap)
		return
	}
	p.app.Gaps, p.app.Rendered = append(p.app.Gaps, gap), model.Partial
}

func (g *growth) attach(p *place) {
	var parent *model.App
	var set *model.AppSet
	if p.parent != nil {
		if parent, set = p.parent.app, p.parent.set; set != nil {
			parent = set.Parent
		}
	}
	if p.set != nil {
		p.set.Parent = parent
		g.world.Sets = append(g.world.Sets, p.set)
		return
	}
	if p.app.Parent, p.app.Set = parent, set; set != nil {
		set.Apps = append(set.Apps, p.app)
	}
	if p.readsCapabilities {
		g.readsCapabilities[p.app.Cluster] = true
	}
	g.world.Apps = append(g.world.Apps, p.app)
}

// admit queues a place unless the world already has that object, which on a cluster would be one and the same.
func (g *growth) admit(queue []*place, p *place) []*place {
	key := placeKey{p.Object.Kind, p.Object.Name, p.home}
	at := slices.IndexFunc(g.placed[key], func(other *place) bool {
		return other.Object.Namespace == p.Object.Namespace || other.Object.Namespace == "" || p.Object.Namespace == ""
	})
	if at < 0 {
		g.placed[key] = append(g.placed[key], p)
		return append(queue, p)
	}
	switch first := g.placed[key][at]; {
	case first.parent == nil && p.parent != nil && first.root == p.root:
		g.succeed(first, p.lead)
	case !bytes.Equal(first.Object.JSON, p.Object.JSON):
		g.notes = append(g.notes, noteAt(locationOf(p.Object), "%s is defined twice; the one from %s is used",
			p.Object.Ref, cmp.Or(locationOf(first.Object).String(), "outside the repo")))
	}
	return queue
}

// succeed replaces a root by the copy of itself that it applies: after the first sync, that is the one in force.
func (g *growth) succeed(root *place, successor lead) {
	g.roots[root.root] = successor
	switch {
	case !bytes.Equal(root.Object.JSON, successor.Object.JSON):
		g.succeeded = true
	case root.app != nil:
		root.app.Object = successor.Object
	default:
		root.set.Object = successor.Object
	}
}
