package edit

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// layer is one source of the values, or the parameters, that a template reads.
type layer struct {
	editable
	// base is the path of the layer's root, which may not exist yet.
	base splice.Path
	// prefix leads from the root to the values of the object's own chart.
	prefix splice.Path
}

// writeAt writes a field whose path starts at the values of the object's own chart.
func (l layer) writeAt(want field) []site {
	now := l.root.Get(l.prefix.With(want.path...)...)
	if want.verb == splice.Set {
		want.old = now.Text()
		want.hasOld = want.old != ""
	}
	return l.write(want.at(l.base.With(l.prefix...).With(want.path...)))
}

// layers returns the values that shape an object, from the highest precedence down. The last is inline values
// that the Application doesn't have yet, if it has none.
func (f *finder) layers(s subject) []layer {
	var files []layer
	prefix := f.subchartOf(s)
	for _, l := range slices.Backward(s.obj.Origin.Layers) {
		if l.Kind != model.LayerValues {
			continue
		}
		// Of several documents the last wins.
		for _, doc := range slices.Backward(f.fileDocuments(s, l.File, splice.YAML)) {
			if doc.root.IsMap() || doc.root.Path[0] == 0 {
				files = append(files, layer{doc, doc.root.Path, chartPath(s.obj, l)})
			}
		}
	}
	inline, ok := f.inlineValues(s)
	inline.prefix = prefix
	switch {
	case !ok:
		return append(f.kustomizeValues(s), files...)
	case inline.root.Exists():
		return append([]layer{inline}, files...)
	default:
		return append(files, inline)
	}
}

func chartPath(obj *model.Object, l model.Layer) splice.Path {
	if obj.Origin.Kind == model.FromValues {
		return nil // the path is that of the entry, which is found by its name
	}
	return pathOf(l.Path)
}

// subchartOf returns the aliases that lead from the Application's chart to the object's.
func (f *finder) subchartOf(s subject) splice.Path {
	var longest splice.Path
	for _, l := range s.obj.Origin.Layers {
		if path := chartPath(s.obj, l); len(path) > len(longest) {
			longest = path
		}
	}
	return longest
}

// sourceOf returns the source that yields an object, as part of its rendered Application.
func (f *finder) sourceOf(s subject) (editable, bool) {
	if s.app == nil {
		return editable{}, false
	}
	app := f.renderedObject(applicationOf(s.world, s.app))
	paths := []splice.Path{
		{"spec", "sources", s.obj.Origin.Source},
		{"spec", "source"},
		{"spec", "sourceHydrator", "drySource"},
	}
	for _, path := range paths {
		if source := app.root.Get(path...); source.Exists() {
			return app.at(source), true
		}
	}
	return editable{}, false
}

func (f *finder) inlineValues(s subject) (layer, bool) {
	source, ok := f.sourceOf(s)
	if !ok || s.obj.Origin.Source >= len(s.app.Sources) || s.app.Sources[s.obj.Origin.Source].Type != model.Helm {
		return layer{}, false
	}
	// valuesObject hides values altogether, and came with Argo CD 2.8.
	path := splice.Path{"helm", "values", splice.Inside{}}
	hasText := source.root.Get("helm", "values").Text() != ""
	mayAddObject := !hasText && s.world.Argo.Version.AtLeast(2, 8)
	if source.root.Get("helm", "valuesObject").IsMap() || mayAddObject {
		path = splice.Path{"helm", "valuesObject"}
	}
	return layer{editable: source.at(source.root.Get(path...)), base: source.root.Path.With(path...)}, true
}

// kustomizeValues returns the inline values of the charts that the object's kustomizations inflate.
func (f *finder) kustomizeValues(s subject) []layer {
	var layers []layer
	at := f.locator.Object(s.app, s.obj)
	for _, k := range f.kustomizations(s) {
		charts := k.root.Get("helmCharts").Children()
		for _, chart := range charts {
			first, last := chart.Lines()
			yieldsObject := at.File == k.file && first <= at.Line && at.Line <= last
			if len(charts) == 1 || yieldsObject {
				layers = append(layers, layer{k.at(chart.Get("valuesInline")), chart.Path.With("valuesInline"), f.subchartOf(s)})
			}
		}
	}
	return layers
}

// maxLayerSites is the most sites that are tried for one value. Inline values have several if a template makes them.
const maxLayerSites = 3

// narrowest writes a value in the layer that reaches the fewest other apps; among equals, in one that has its section.
// If that layer takes no splice, the next does.
func narrowest(layers []layer, want field) []site {
	var near, far [][]site
	overridden := false
	for _, l := range layers {
		// Inline values that don't exist yet would outrank all the rest.
		if overridden && l.root.Exists() {
			continue
		}
		overridden = overridden || l.root.Get(l.prefix.With(want.path...)...).Exists()
		switch sites := l.writeAt(want); {
		case len(sites) == 0:
		case l.root.Get(l.prefix.With(want.path[0])...).Exists():
			near = append(near, sites)
		default:
			far = append(far, sites)
		}
	}
	byLayer := slices.Concat(near, far)
	if len(byLayer) == 0 {
		return nil
	}
	slices.SortStableFunc(byLayer, func(a, b []site) int { return cmp.Compare(a[0].reach, b[0].reach) })
	best := slices.Clone(byLayer[0][:min(len(byLayer[0]), maxLayerSites)])
	best[0].apply = func(d *draft) (err error) {
		for _, sites := range byLayer {
			if err = sites[0].apply(d); err == nil {
				break
			}
		}
		return err
	}
	return best
}
