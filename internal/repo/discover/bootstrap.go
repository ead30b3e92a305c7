package discover

import (
	"path"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
)

// bootstrap returns what is applied by hand along with a group's roots.
func (ld *load) bootstrap(g *group, world *model.World) []*model.Object {
	byHand := ld.besideRoots(g, world)
	if len(byHand) == 0 {
		return nil
	}
	// A root can't start without its project, so one that sits with it is there first, whoever manages it later.
	rootProjects := map[string]bool{}
	taken, takenFiles := map[kube.Ref]bool{}, map[string]bool{}
	for _, app := range world.Apps {
		for _, object := range app.Objects {
			if app.Cluster == argo.InCluster {
				taken[looseRef(object)] = true
			}
			takenFiles[object.Origin.File] = true
			if object.Is(argo.Group, "AppProject") && object.Name == rootOf(app).Project {
				rootProjects[object.Name] = true
			}
		}
	}
	var objects []*model.Object
	seen := map[kube.Ref]bool{}
	for _, object := range byHand {
		isPlainManifest := object.Origin.Kind == model.FromManifest && len(object.Origin.Layers) == 0
		fileIsRendered := isPlainManifest && takenFiles[object.Origin.File]
		rendered := taken[looseRef(object)] || fileIsRendered
		isRootProject := object.Is(argo.Group, "AppProject") && rootProjects[object.Name]
		if !isAppOrSet(object) && !seen[object.Ref] && (!rendered || isRootProject) {
			seen[object.Ref] = true
			objects = append(objects, object)
		}
	}
	return objects
}

// looseProjects returns the AppProjects of all plain files, whether or not anything applies them.
func (ld *load) looseProjects() []*model.Object {
	var projects []*model.Object
	for _, f := range ld.index.files {
		if !f.hasProject || ld.index.chartOf(f.name) != "" || ld.unusedPath(f.name) != "" {
			continue
		}
		written, _ := f.objects() // What doesn't parse permits and forbids nothing.
		for _, object := range written {
			if object.Is(argo.Group, argo.AppProjectKind) {
				projects = append(projects, object)
			}
		}
	}
	return projects
}

func rootOf(app *model.App) *model.App {
	for app.Parent != nil {
		app = app.Parent
	}
	return app
}

// looseRef leaves out the namespace, which a manifest may leave to whoever applies it.
func looseRef(object *model.Object) kube.Ref {
	return kube.Ref{Group: object.Group, Kind: object.Kind, Name: object.Name}
}

// besideRoots returns all that the roots' own files, overlays and charts yield, and the projects, namespaces and
// cluster Secrets in the plain files around them.
func (ld *load) besideRoots(g *group, world *model.World) []*model.Object {
	var objects []*model.Object
	seen, dirs := map[*candidate]bool{}, map[string]bool{}
	for _, root := range g.roots {
		if !seen[root.candidate] {
			seen[root.candidate] = true
			objects = append(objects, root.objects...)
		}
		if root.form == plainFile {
			dirs[root.dir()] = true
		}
	}
	// A folder that an app fails to render is still that app's.
	for _, app := range world.Apps {
		for _, s := range app.Sources {
			if s.Local && app.Rendered != model.Full {
				delete(dirs, path.Clean(s.Path))
			}
		}
	}
	for _, f := range ld.index.files {
		if !f.supports || !isBeside(f.name, dirs) || ld.index.chartOf(f.name) != "" || ld.unusedPath(f.name) != "" {
			continue
		}
		environment := fileEnvironment(f.name)
		if environment != "" && g.environment != "" && environment != g.environment {
			continue
		}
		written, _ := f.objects() // It can't be applied by hand either.
		objects = append(objects, slices.DeleteFunc(slices.Clone(written), func(object *model.Object) bool {
			isProject := object.Is(argo.Group, "AppProject")
			return !isProject && !object.Is("", "Namespace") && object.Label(appset.SecretTypeLabel) == ""
		})...)
	}
	return objects
}

// isBeside also takes a folder of projects, of clusters or for bootstrap, in one of dirs or next to it.
func isBeside(name string, dirs map[string]bool) bool {
	dir := path.Dir(name)
	if dirs[dir] {
		return true
	}
	folders := []string{"projects", "project", "appprojects", "app-projects", "clusters", "bootstrap"}
	if !slices.Contains(folders, path.Base(dir)) {
		return false
	}
	for other := range dirs {
		if other == path.Dir(dir) || path.Dir(other) == path.Dir(dir) {
			return true
		}
	}
	return false
}
