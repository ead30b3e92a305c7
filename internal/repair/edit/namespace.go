package edit

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// namespaceName is Kubernetes' rule. The name comes from an error text and goes into a file name and a template.
var namespaceName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

func hasNamespace(app *model.App, name string) bool {
	return app != nil && slices.ContainsFunc(app.Objects, func(obj *model.Object) bool { return obj.Is("", "Namespace") && obj.Name == name })
}

func namespaceManifest(intent model.Intent) *splice.Value {
	manifest := identity(&model.Object{Ref: kube.Ref{Kind: "Namespace"}, Version: "v1"}, intent.Value)
	if intent.Wave == 0 {
		return manifest
	}
	return withValue(manifest, splice.Path{"metadata", "annotations", argo.WaveAnnotation}, splice.Quoted(strconv.Itoa(intent.Wave)))
}

// namespaceSites writes a new manifest beside the others of each of the app's sources.
func (f *finder) namespaceSites(application subject, intent model.Intent) []site {
	if !namespaceName.MatchString(intent.Value) {
		f.hinder(strconv.Quote(intent.Value) + " is not a valid name for a namespace")
		return nil
	}
	var sites []site
	for index, source := range application.is.Sources {
		s := subject{world: application.world, app: application.is, obj: &model.Object{Origin: model.Origin{Source: index}}}
		if !source.Local || source.Path == "" {
			f.explain(s)
			continue
		}
		dir, neighbour := path.Clean(source.Path), neighbourOf(s.app, index)
		if source.Type == model.Helm {
			dir = path.Join(dir, "templates")
		}
		file := path.Join(dir, "namespace.yaml")
		if f.tree.IsFile(file) || slices.ContainsFunc(f.goals, f.goal.isAnotherNamespace) {
			file = path.Join(dir, "namespace-"+intent.Value+".yaml")
		}
		if source.Type == model.Plugin || f.tree.IsFile(file) || !f.mayEdit(s, file) {
			continue
		}
		create := site{f.reachOf(neighbour), func(d *draft) error { return createLike(d, file, neighbour, intent) }}
		if source.Type != model.Kustomize {
			sites = append(sites, create)
		}
		for _, k := range f.kustomizationIn(s, dir) {
			for _, list := range k.write(field{verb: splice.Insert, path: k.root.Path.With("resources"), value: splice.String(path.Base(file))}) {
				sites = append(sites, both(site{apply: create.apply}, list))
			}
		}
	}
	return sites
}

func (g *goal) isAnotherNamespace(other *goal) bool {
	return other.intent.Kind == model.AddNamespace && other.id == g.id && other.intent.Value != g.intent.Value
}

func neighbourOf(app *model.App, source int) string {
	for _, obj := range app.Objects {
		if obj.Origin.Source == source && obj.Origin.File != "" {
			return obj.Origin.File
		}
	}
	return path.Join(app.Sources[source].Path, "Chart.yaml")
}

// createLike writes the manifest with its neighbour's line ends.
func createLike(d *draft, file, neighbour string, intent model.Intent) error {
	if _, err := d.read(file); err == nil {
		return fmt.Errorf("%s exists already", file)
	}
	text := []byte(splice.Format(namespaceManifest(intent)))
	if data, _ := d.read(neighbour); bytes.Contains(data, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	d.put(file, nil, text)
	return nil
}
