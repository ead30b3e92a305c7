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
	declarations []*Declaration
	apps         []*model.App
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
		before, here := len(found.declarations), app.Cluster == argo.InCluster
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
		if len(found.declarations) > before {
			found.apps = append(found.apps, app)
		}
	}
	for _, declared := range found.declarations {
		delete(found.foreign, declared.Location.File)
	}
	return found
}

func isPart(object *model.Object) bool {
	isSettings := object.Is("", "ConfigMap") && isOurMap(object.Name)
	isComponent := object.Group == "apps" && componentName.MatchString(object.Name)
	return isSettings || isComponent || object.Is(argo.Group, "ArgoCD")
}

func (i *install) addObject(object *model.Object) {
	declared := newDeclaration(model.Location{File: object.Origin.File, Line: object.Origin.Line})
	declared.walk(object.Body, maxEmbedding)
	i.declarations = append(i.declarations, declared)
	i.seesSettings = i.seesSettings || object.Name == settingsMap || object.Kind == "ArgoCD"
	i.seesParameters = i.seesParameters || object.Name == parametersMap || object.Kind == "ArgoCD"
}

func (i *install) addRemote(gap model.Gap) {
	remote, declared := gap.Remote, newDeclaration(gap.Location)
	isOCIChart := remote.Chart == "" && path.Base(remote.URL) == chartName && strings.HasPrefix(remote.URL, "oci://")
	switch {
	case path.Base(remote.Chart) == chartName, isOCIChart:
		declared.walk(remote.Values, 0)
		declared.readChartValues(remote.Values)
		declared.release = chartVersion(remote.Version)
		i.seesSettings = i.seesSettings || remote.Values.Get("configs", "cm", "create") != false
		i.seesParameters = i.seesParameters || remote.Values.Get("configs", "params", "create") != false
	case isInstall(remote.URL, remote.Path):
		if declared.release = versionIn(remote.Version); !declared.release.Known() {
			declared.release = installVersion(remote.URL)
		}
		i.seesSettings = true
		i.seesParameters = true
		i.unpatched = true
	default:
		return
	}
	i.declarations = append(i.declarations, declared)
}

// owns reports whether a file is one of those from which the install is rendered.
func (i *install) owns(file string) bool {
	return slices.ContainsFunc(i.apps, func(app *model.App) bool {
		inSource := slices.ContainsFunc(app.Sources, func(s model.Source) bool {
			return s.Local && s.Path != "" && strings.HasPrefix(file, path.Clean(s.Path)+"/")
		})
		return inSource || file == app.Object.Origin.File || strings.Contains(string(app.Object.JSON), "/"+file+`"`) ||
			slices.ContainsFunc(app.Objects, func(object *model.Object) bool { return contributesTo(file, object.Origin) })
	})
}

func contributesTo(file string, origin model.Origin) bool {
	return origin.File == file || slices.ContainsFunc(origin.Layers, func(layer model.Layer) bool {
		besideKustomization := layer.Kind == model.LayerKustomization && path.Dir(layer.File) == path.Dir(file)
		return layer.File == file || besideKustomization
	})
}
