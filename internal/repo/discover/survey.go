package discover

import (
	"cmp"
	"context"
	"crypto/sha256"
	"path"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// node is an Application or an ApplicationSet, shared by all that yield the same one.
type node struct {
	appManifest
	visited
	id   nodeID
	next []*node
	// reads holds the folders, values files and plain files from which it renders Applications.
	reads []string
}

type nodeID struct {
	manifest digest
	home     string
}

// survey follows Applications without regard to worlds, to learn what reaches what.
type survey struct {
	*load
	setting setting
	nodes   map[nodeID]*node
	// asked counts the names that the repo had when the first node was rendered.
	asked int
}

// follow visits manifests and all that they yield, and returns their nodes.
func (s *survey) follow(ctx context.Context, manifests []appManifest) ([]*node, error) {
	var pending []*node
	place := func(l appManifest) *node {
		id := nodeID{sha256.Sum256(l.Object.JSON), l.home}
		if s.nodes[id] == nil {
			s.nodes[id] = &node{appManifest: l, id: id}
			pending = append(pending, s.nodes[id])
		}
		return s.nodes[id]
	}
	first := make([]*node, len(manifests))
	for i, l := range manifests {
		first[i] = place(l)
	}
	// What lies past a limit is reported when its world is built.
	for depth := 0; len(pending) > 0 && depth < MaxDepth && len(s.nodes) <= MaxApps; depth++ {
		level := pending
		pending = nil
		if err := s.visitAll(ctx, level); err != nil {
			return nil, err
		}
		for _, n := range level {
			for _, child := range n.children {
				n.next = append(n.next, place(child))
			}
		}
	}
	return first, nil
}

func (s *survey) visitAll(ctx context.Context, level []*node) error {
	objects := make([]*model.Object, len(level))
	for i, n := range level {
		objects[i] = n.Object
	}
	s.repo.learn(objects)
	if s.asked < 0 {
		s.asked = len(s.repo.names)
	}
	if len(s.tree.Overlay()) == 0 {
		s.opts.Progress("rendering " + text.Count(len(level), "Application"))
	}
	_, err := mapParallel(ctx, level, func(ctx context.Context, n *node) (_ struct{}, err error) {
		if n.visited, err = s.visit(ctx, n.appManifest, s.setting); n.app != nil {
			n.reads = readsOf(n.app, n.children)
		}
		return struct{}{}, err
	})
	return err
}

func readsOf(app *model.App, children []appManifest) []string {
	var reads []string
	for _, s := range app.Sources {
		// What a plugin would make of a folder is unknown, so the folder's Applications are left to be roots.
		isUnseen := s.Type == model.Plugin && len(children) == 0
		if s.Local && s.Path != "" && s.Type != model.Directory && !isUnseen {
			reads = append(reads, path.Clean(s.Path))
		}
	}
	for _, child := range children {
		// Overlays share the files of their base, so only a file that is read as it stands counts.
		origin := child.Object.Origin
		if len(origin.Layers) == 0 || origin.Kind == model.FromValues {
			reads = append(reads, origin.File)
		}
		for _, layer := range origin.Layers {
			if layer.Kind == model.LayerValues {
				reads = append(reads, layer.File)
			}
		}
	}
	// A values file is taken even if its chart is out of reach, or yields no Application.
	reads = append(reads, valueFilesOf(app.Object)...)
	slices.Sort(reads)
	return slices.Compact(reads)
}

// closure returns a node and all that it manifests to.
func closure(from *node) []*node {
	all, seen := []*node{from}, map[*node]bool{from: true}
	for i := 0; i < len(all); i++ {
		for _, n := range all[i].next {
			if !seen[n] {
				seen[n] = true
				all = append(all, n)
			}
		}
	}
	return all
}

// rootsAmong returns the top apps that no other reaches.
// Of those that reach each other, it keeps the one that applies the most.
func rootsAmong(topApps []*topApp) []*topApp {
	byPath, byNode := map[string][]*topApp{}, map[*node][]*topApp{}
	for _, s := range topApps {
		byNode[s.node] = append(byNode[s.node], s)
		byPath[s.key()] = append(byPath[s.key()], s)
		if file := s.Object.Origin.File; s.form == overlay && file != "" {
			byPath[file] = append(byPath[file], s)
		}
	}
	reachedBy := map[*topApp]map[*topApp]bool{}
	for _, s := range topApps {
		reachedBy[s] = map[*topApp]bool{}
	}
	for _, s := range topApps {
		for _, n := range s.all {
			for _, name := range n.reads {
				for _, other := range byPath[name] {
					reachedBy[other][s] = true
				}
			}
			for _, child := range n.next {
				for _, other := range byNode[child] {
					// An environment that nothing points at keeps all its apps, even those that are another's too.
					wrapsOneApp := other.environment == "" && len(byPath[other.key()]) == 1
					reachedBy[other][s] = reachedBy[other][s] || other.form == plainFile || wrapsOneApp
				}
			}
		}
	}
	order := map[*topApp]int{}
	for i, s := range topApps {
		order[s] = i
	}
	return slices.DeleteFunc(slices.Clone(topApps), func(s *topApp) bool {
		for other, reaches := range reachedBy[s] {
			outranks := cmp.Or(cmp.Compare(len(other.next), len(s.next)), cmp.Compare(order[s], order[other])) > 0
			if reaches && other != s && (!reachedBy[other][s] || outranks) {
				return true
			}
		}
		return false
	})
}
