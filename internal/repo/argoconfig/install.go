package argoconfig

import (
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// install is the Argo CD that a world's own apps deploy.
type install struct {
	clues []*Clue
	apps  []*model.App
	// seesSettings and seesParameters are set when all of argocd-cm, or of argocd-cmd-params-cm, is in view.
	seesSettings, seesParameters bool
	// unpatched is set when the manifests are out of reach, so that the repo's patches to them must be read as files.
	unpatched bool
	// foreign holds the files of the other Argo CDs that the world deploys.
	foreign map[string]bool
}

func findInstall(world *model.World) install {
	namespaces := map[string]bool{}
	for _, app := range world.Apps {
		if app.Object.Namespace != "" {
			namespaces[app.Object.Namespace] = true
		}
	}
	// An Argo CD in a namespace that holds none of the Applications is somebody else's, such as a tenant's.
	ours := func(app *model.App, namespace string) bool {
		if namespace == "" {
			namespace = app.Namespace
		}
		return len(namespaces) == 0 || namespace == "" || namespaces[namespace]
	}
	found := install{foreign: map[string]bool{}}
	for _, app := range world.Apps {
		before, here := len(found.clues), app.Cluster == argo.InCluster
		for _, gap := range app.Gaps {
			if here && gap.Remote != nil && ours(app, gap.Remote.Namespace) {
				found.addRemote(gap)
			}
		}
		for _, object := range app.Objects {
			switch {
			case object.StandIn != nil || !isPart(object):
			case !ours(app, object.Namespace):
				found.foreign[object.Origin.File] = true
			case here:
				found.addObject(object)
			}
		}
		if len(found.clues) > before {
			found.apps = append(found.apps, app)
		}
	}
	for _, clue := range found.clues {
		delete(found.foreign, clue.Location.File)
	}
	return found
}

func isPart(object *model.Object) bool {
	return object.Is("", "ConfigMap") && isOurMap(object.Name) || object.Is(argo.Group, "ArgoCD") ||
		object.Group == "apps" && componentName.MatchString(object.Name)
}

func (i *install) addObject(object *model.Object) {
	clue := newClue(model.Location{File: object.Origin.File, Line: object.Origin.Line})
	clue.walk(object.Body, maxEmbedding)
	i.clues = append(i.clues, clue)
	i.seesSettings = i.seesSettings || object.Name == settingsMap || object.Kind == "ArgoCD"
	i.seesParameters = i.seesParameters || object.Name == parametersMap || object.Kind == "ArgoCD"
}

func (i *install) addRemote(gap model.Gap) {
	remote, clue := gap.Remote, newClue(gap.Location)
	switch {
	case path.Base(remote.Chart) == chartName || remote.Chart == "" && path.Base(remote.URL) == chartName && strings.HasPrefix(remote.URL, "oci://"):
		clue.walk(remote.Values, 0)
		clue.readChartValues(remote.Values)
		clue.release = chartVersion(remote.Version)
		i.seesSettings = i.seesSettings || remote.Values.Get("configs", "cm", "create") != false
		i.seesParameters = i.seesParameters || remote.Values.Get("configs", "params", "create") != false
	case isInstall(remote.URL, remote.Path):
		if clue.release = versionIn(remote.Version); !clue.release.Known() {
			clue.release = installVersion(remote.URL)
		}
		i.seesSettings, i.seesParameters, i.unpatched = true, true, true
	default:
		return
	}
	i.clues = append(i.clues, clue)
}

// owns reports whether a file is one of those from which the install is rendered.
func (i *install) owns(file string) bool {
	return slices.ContainsFunc(i.apps, func(app *model.App) bool {
		inSource := slices.ContainsFunc(app.Sources, func(s model.Source) bool {
			return s.Local && s.Path != "" && strings.HasPrefix(file, path.Clean(s.Path)+"/")
		})
		return inSource || file == app.Object.Origin.File || strings.Contains(string(app.Object.JSON), "/"+file+`"`) ||
			slices.ContainsFunc(app.Objects, func(object *model.Object) bool { return shapes(file, object.Origin) })
	})
}

func shapes(file string, origin model.Origin) bool {
	return origin.File == file || slices.ContainsFunc(origin.Layers, func(layer model.Layer) bool {
		return layer.File == file || layer.Kind == model.LayerKustomization && path.Dir(layer.File) == path.Dir(file)
	})
}
