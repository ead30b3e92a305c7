package discover

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// worldPass is one pass over a world.
type worldPass struct {
	world *model.World
	// roots is the caller's, which a pass updates with their applied copies.
	roots []appManifest
	// rootChanged is set when a root turned out to apply another version of itself.
	rootChanged bool
	placed      map[placeKey][]*place
	// readsCapabilities holds the clusters with a chart that asks what they serve.
	readsCapabilities map[string]bool
	notes             []model.Note
}

type placeKey struct{ kind, name, home string }

// place is a manifest's position in a world.
type place struct {
	appManifest
	visited
	parent *place
	// root is the index of the root that it descends from.
	root int
}

func (ld *load) renderPass(ctx context.Context, roots []appManifest, s setting) (*worldPass, error) {
	g := &worldPass{
		world: &model.World{}, roots: roots,
		placed: map[placeKey][]*place{}, readsCapabilities: map[string]bool{},
	}
	var level []*place
	for i, root := range roots {
		level = g.enqueue(level, &place{appManifest: root, root: i})
	}
	for depth, total := 1, len(level); len(level) > 0; depth++ {
		results, err := mapParallel(ctx, level, func(ctx context.Context, p *place) (visited, error) {
			return ld.visit(ctx, p.appManifest, s)
		})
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
				p.cutOff(fmt.Sprintf("they nest past the limit of %d levels", MaxDepth))
			case total > MaxApps:
				p.cutOff(fmt.Sprintf("the world passes the limit of %d Applications", MaxApps))
			default:
				for _, child := range p.children {
					next = g.enqueue(next, &place{appManifest: child, parent: p, root: p.root})
				}
			}
		}
		level = next
	}
	return g, nil
}

func (p *place) cutOff(reason string) {
	gap := model.Gap{Reason: "its Applications are not followed: " + reason, Location: locationOf(p.Object)}
	if p.set != nil {
		p.set.Gaps = append(p.set.Gaps, gap)
		return
	}
	p.app.Gaps = append(p.app.Gaps, gap)
	p.app.Rendered = model.Partial
}

func (g *worldPass) attach(p *place) {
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
	p.app.Parent = parent
	p.app.Set = set
	if set != nil {
		set.Apps = append(set.Apps, p.app)
	}
	if p.readsCapabilities {
		g.readsCapabilities[p.app.Cluster] = true
	}
	g.world.Apps = append(g.world.Apps, p.app)
}

// enqueue queues a place unless the world already has that object, which on a cluster would be one and the same.
func (g *worldPass) enqueue(queue []*place, p *place) []*place {
	key := placeKey{p.Object.Kind, p.Object.Name, p.home}
	at := slices.IndexFunc(g.placed[key], func(other *place) bool {
		ours, theirs := p.Object.Namespace, other.Object.Namespace
		return ours == theirs || ours == "" || theirs == ""
	})
	if at < 0 {
		// A kustomization that includes its own Application moves that copy to a namespace that nobody watches.
		if p.parent != nil && slices.Contains(g.placed[key], p.parent) {
			return queue
		}
		g.placed[key] = append(g.placed[key], p)
		return append(queue, p)
	}
	switch first := g.placed[key][at]; {
	case first.parent == nil && p.parent != nil && first.root == p.root:
		g.replaceRoot(first, p.appManifest)
	case !bytes.Equal(first.Object.JSON, p.Object.JSON):
		g.notes = append(g.notes, noteAt(locationOf(p.Object), "%s is defined twice; the one from %s is used",
			p.Object.Ref, cmp.Or(locationOf(first.Object).String(), "outside the repo")))
	}
	return queue
}

// replaceRoot replaces a root by the copy of itself that it applies.
// After the first sync, that is the one in force.
func (g *worldPass) replaceRoot(root *place, applied appManifest) {
	g.roots[root.root] = applied
	switch {
	case !bytes.Equal(root.Object.JSON, applied.Object.JSON):
		g.rootChanged = true
	case root.app != nil:
		root.app.Object = applied.Object
	default:
		root.set.Object = applied.Object
	}
}
