package discover

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// withUnwrittenParents puts the roots of one folder under a parent that no manifest holds: one that a script creates,
// or one without which their sync waves would make no sense.
func (s *survey) withUnwrittenParents(ctx context.Context, roots []*topApp) ([]*topApp, error) {
	var commands []command
	for _, f := range s.index.files {
		for _, c := range f.commands {
			// An example may show how a folder is applied. Its own apps are not deployed.
			isOurs := c.repoURL == "" || s.repo.isLocal(c.repoURL)
			if c.app == "" || (isOurs && s.unusedPath(f.name) == "") {
				commands = append(commands, c)
			}
		}
	}
	for _, root := range slices.Clone(roots) {
		at := slices.IndexFunc(commands, func(c command) bool { return c.app != "" && c.reads(root.candidate) })
		var parent command
		var assumption string
		switch {
		case !slices.Contains(roots, root):
			continue
		case at >= 0:
			parent = commands[at]
			assumption = "the parent app " + parent.app + " is created as " + parent.at.String() + " says"
		case isOrderedByWaves(root.candidate, roots) && !slices.ContainsFunc(commands, root.isAppliedBy):
			parent = command{
				at: model.Location{File: s.index.kustomizations[root.path].name}, dir: root.path,
				app: strings.Join(append(nameWord.FindAllString(strings.ToLower(root.path), -1), "parent"), "-"), automated: true,
			}
			assumption = "a parent app that isn't in the repo applies " + parent.at.File + ", as its sync waves suggest"
		default:
			continue
		}
		top, err := s.followParent(ctx, parent, root, assumption)
		if err != nil {
			return nil, err
		}
		// A parent that doesn't yield them here would only hide them.
		if slices.Contains(top.next, root.node) {
			roots = slices.DeleteFunc(roots, func(other *topApp) bool {
				return parent.reads(other.candidate) && slices.Contains(top.next, other.node)
			})
			roots = append(roots, top)
		}
	}
	return roots, nil
}

// reads reports whether the folder of a command holds a candidate.
func (c command) reads(read *candidate) bool {
	if read.form == plainFile {
		return read.dir() == c.dir || (c.recurse && within(read.path, c.dir))
	}
	return read.path == c.dir && len(read.values) == 0
}

// isAppliedBy reports whether a command may be about the candidate. A script may run in any folder.
func (c *candidate) isAppliedBy(by command) bool {
	return by.app == "" && (by.dir == c.path || path.Join(path.Dir(by.at.File), by.dir) == c.path)
}

// isOrderedByWaves reports whether a kustomization lists only what a parent app would hold, with apps in several waves.
func isOrderedByWaves(c *candidate, roots []*topApp) bool {
	if c.form != overlay {
		return false
	}
	waves, apps := map[int]bool{}, 0
	for _, root := range roots {
		if root.candidate == c {
			waves[root.object.Annotations().Wave()] = true
			apps++
		}
	}
	isInstall := slices.ContainsFunc(c.objects, func(object *model.Object) bool {
		return object.Group != argo.Group && object.Group != ""
	})
	// If one of its apps applies the others, the parent is in the repo.
	return len(waves) > 1 && !isInstall && apps == len(appsAmong(c.objects))
}

func (s *survey) followParent(ctx context.Context, parent command, child *topApp, assumption string) (*topApp, error) {
	home := cmp.Or(child.object.Namespace, parent.namespace, "argocd")
	source := map[string]any{"repoURL": s.repo.url(), "path": parent.dir}
	if parent.recurse {
		source["directory"] = map[string]any{"recurse": true}
	}
	spec := map[string]any{
		"project": "default", "source": source,
		"destination": map[string]any{"name": argo.InCluster, "namespace": cmp.Or(parent.namespace, home)},
	}
	if parent.automated {
		spec["syncPolicy"] = map[string]any{"automated": map[string]any{}}
	}
	object, err := manifest.FromFields(map[string]any{
		"apiVersion": argo.Group + "/v1alpha1", "kind": "Application", "spec": spec,
		"metadata": map[string]any{"name": parent.app, "namespace": home},
	}, model.Origin{Kind: model.FromAssumption, File: parent.at.File, Line: parent.at.Line, Assumption: assumption})
	if err != nil {
		return nil, err
	}
	c := &candidate{form: overlay, path: parent.dir, environment: folderEnvironment(parent.dir)}
	nodes, err := s.follow(ctx, []appManifest{c.appManifest(object)})
	if err != nil {
		return nil, err
	}
	return &topApp{candidate: c, node: nodes[0], object: object, all: closure(nodes[0])}, nil
}
