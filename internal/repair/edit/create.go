package edit

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// createSites writes a new manifest beside the others of each of the app's sources.
func (f *finder) createSites(application subject, change model.Change) []site {
	created := change.Created()
	// The name may come from an error text, and goes into a file name and a template.
	if len(validation.IsDNS1123Label(created.Name)) > 0 {
		f.noteObstacle(strconv.Quote(created.Name) + " is not a valid name for a " + strings.ToLower(created.Kind))
		return nil
	}
	var sites []site
	for index, source := range application.defines.Sources {
		newObject := &model.Object{Origin: model.Origin{Source: index}}
		s := subject{world: application.world, app: application.defines, obj: newObject}
		if !source.Local || source.Path == "" {
			f.explain(s)
			continue
		}
		dir, neighbour := path.Clean(source.Path), neighbourOf(s.app, index)
		if source.Type == model.Helm {
			dir = path.Join(dir, "templates")
		}
		file := path.Join(dir, strings.ToLower(created.Kind)+".yaml")
		if f.tree.IsFile(file) || slices.ContainsFunc(f.goals, f.goal.createsAnother) {
			file = path.Join(dir, strings.ToLower(created.Kind)+"-"+created.Name+".yaml")
		}
		if source.Type == model.Plugin || f.tree.IsFile(file) || !f.mayEdit(s, file) {
			continue
		}
		create := site{f.reachOf(neighbour), func(d *draft) error { return createLike(d, file, neighbour, change) }}
		if source.Type != model.Kustomize {
			sites = append(sites, create)
		}
		for _, k := range f.kustomizationIn(s, dir) {
			resource := field{verb: splice.Insert, path: k.root.Path.With("resources"), value: splice.String(path.Base(file))}
			for _, list := range k.write(resource) {
				sites = append(sites, both(site{apply: create.apply}, list))
			}
		}
	}
	return sites
}

func (g *goal) createsAnother(other *goal) bool {
	return other.change.Op == model.Create && other.id == g.id && other.change.Created() != g.change.Created()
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
func createLike(d *draft, file, neighbour string, change model.Change) error {
	if _, err := d.read(file); err == nil {
		return fmt.Errorf("%s exists already", file)
	}
	text := []byte(splice.Format(valueOf(change.Value)))
	if data, _ := d.read(neighbour); bytes.Contains(data, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	d.put(file, nil, text)
	return nil
}
