package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/splice"
)

// layer is one source of the values, or the parameters, that a template reads.
type layer struct {
	holder
	// base is the path of the layer's root, which may not exist yet.
	base splice.Path
	// prefix leads from the root to the values of the object's own chart.
	prefix splice.Path
}

// writeAt writes a field whose path starts at the values of the object's own chart.
func (l layer) writeAt(fd field) []site {
	now := l.root.Get(l.prefix.With(fd.path...)...)
	if fd.verb == splice.Set {
		fd.old, fd.had = now.Text(), now.Text() != ""
	}
	return l.write(fd.at(l.base.With(l.prefix...).With(fd.path...)))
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
		for _, doc := range slices.Backward(f.fileHolders(s, l.File, splice.YAML)) {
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
func (f *finder) sourceOf(s subject) (holder, bool) {
	if s.app == nil {
		return holder{}, false
	}
	app := f.objectHolder(applicationOf(s.world, s.app))
	for _, path := range []splice.Path{{"spec", "sources", s.obj.Origin.Source}, {"spec", "source"}, {"spec", "sourceHydrator", "drySource"}} {
		if source := app.root.Get(path...); source.Exists() {
			return app.at(source), true
		}
	}
	return holder{}, false
}

func (f *finder) inlineValues(s subject) (layer, bool) {
	source, ok := f.sourceOf(s)
	if !ok || s.obj.Origin.Source >= len(s.app.Sources) || s.app.Sources[s.obj.Origin.Source].Type != model.Helm {
		return layer{}, false
	}
	// valuesObject hides values altogether, and came with Argo CD 2.8.
	path := splice.Path{"helm", "values", splice.Inside{}}
	hasText := source.root.Get("helm", "values").Text() != ""
	if source.root.Get("helm", "valuesObject").IsMap() || !hasText && s.world.Argo.Version.AtLeast(2, 8) {
		path = splice.Path{"helm", "valuesObject"}
	}
	return layer{holder: source.at(source.root.Get(path...)), base: source.root.Path.With(path...)}, true
}

// kustomizeValues returns the inline values of the charts that the object's kustomizations inflate.
func (f *finder) kustomizeValues(s subject) []layer {
	var layers []layer
	at := f.locator.Object(s.app, s.obj)
	for _, k := range f.kustomizations(s) {
		charts := k.root.Get("helmCharts").Children()
		for _, chart := range charts {
			if first, last := chart.Lines(); len(charts) == 1 || at.File == k.file && first <= at.Line && at.Line <= last {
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
func narrowest(layers []layer, fd field) []site {
	var near, far [][]site
	overridden := false
	for _, l := range layers {
		// Inline values that don't exist yet would outrank all the rest.
		if overridden && l.root.Exists() {
			continue
		}
		overridden = overridden || l.root.Get(l.prefix.With(fd.path...)...).Exists()
		switch sites := l.writeAt(fd); {
		case len(sites) == 0:
		case l.root.Get(l.prefix.With(fd.path[0])...).Exists():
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

func takesValues(obj *model.Object) bool {
	kind := obj.Origin.Kind
	return kind == model.FromTemplate || kind == model.FromValues || kind == model.FromCatalog
}

// valueSites lists the values that a field may come from, or be passed on from.
func (f *finder) valueSites(s subject, texts []holder, fd field) []site {
	if !takesValues(s.obj) {
		return nil
	}
	layers, clues := f.layers(s), f.cluesOf(s, texts, fd)
	sites := f.parameterSites(s, func(name, value string) bool { return fd.had && value == fd.old && clues.suggests(name, fd) }, fd.value)
	sites = append(sites, sameValueSites(layers, clues, fd)...)
	return append(sites, f.guessedSites(s, layers, clues, fd)...)
}

// parameterSites changes the Application's Helm parameters that match.
func (f *finder) parameterSites(s subject, matches func(name, value string) bool, value *splice.Value) []site {
	source, _ := f.sourceOf(s)
	var sites []site
	for _, parameter := range source.root.Get("helm", "parameters").Children() {
		if old := parameter.Get("value"); value != nil && matches(parameter.Get("name").Text(), old.Text()) {
			sites = append(sites, source.write(field{path: old.Path, value: splice.String(value.Text()), old: old.Text(), had: true})...)
		}
	}
	return sites
}

// maxMatches is the most values, of those that equal a field, that are tried as its source.
const maxMatches = 4

// sameValueSites changes a value that equals what the field renders to now.
func sameValueSites(layers []layer, clues clues, fd field) []site {
	type match struct {
		layer layer
		node  splice.Node
		score int
	}
	var matches []match
	for _, l := range layers {
		walk(l.root, func(node splice.Node, parents []splice.Node) {
			if !holds(node, fd) {
				return
			}
			if score := clues.score(node, parents, fd); score > 0 {
				matches = append(matches, match{l, node, score})
			}
		})
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	var sites []site
	for _, m := range matches[:min(len(matches), maxMatches)] {
		for _, variant := range spellings(m.node, fd) {
			direct := m.layer.write(variant.at(m.node.Path))
			sites = append(sites, direct...)
			path, isOwn := m.layer.relative(m.node.Path)
			if isOwn && fd.verb == splice.Set && (len(direct) == 0 || direct[0].reach > 0) {
				sites = append(sites, narrowest(layers, variant.at(path))...)
			}
		}
	}
	return sites
}

// relative returns a node's path from the chart's values, if another layer can override it there. Lists don't merge.
func (l layer) relative(path splice.Path) (splice.Path, bool) {
	root := l.base.With(l.prefix...)
	if len(path) <= len(root) || !slices.Equal(path[:len(root)], root) {
		return nil, false
	}
	return path[len(root):], !slices.ContainsFunc(path[len(root):], isIndex)
}

func holds(node splice.Node, fd field) bool {
	if len(fd.outline) > 0 {
		return slices.EqualFunc(node.Children(), fd.outline, func(item splice.Node, word string) bool { return item.Text() == word })
	}
	if fd.verb != splice.Set {
		return fd.had && node.IsList() && itemIndex(node, fd.old) >= 0
	}
	return fd.had && !node.IsMap() && !node.IsList() && node.Text() == fd.old
}

// spellings lists the ways to write a field over a value. A number stays one where the template quotes it, but
// "with" and "default" swallow the number 0, so the string is tried too.
func spellings(old splice.Node, fd field) []field {
	if fd.word != "" {
		fd.value = splice.String(fd.word)
	}
	if fd.verb != splice.Set || old.IsString() {
		return []field{fd}
	}
	n, err := strconv.Atoi(fd.value.Text())
	if err != nil {
		return []field{fd}
	}
	asNumber := fd
	asNumber.value = splice.Int(n)
	return []field{asNumber, fd}
}

// maxWalked bounds a walk through values, which merge keys could otherwise multiply.
const maxWalked = 100_000

func walk(root splice.Node, visit func(node splice.Node, parents []splice.Node)) {
	budget := maxWalked
	var descend func(splice.Node, []splice.Node)
	descend = func(node splice.Node, parents []splice.Node) {
		if budget--; budget < 0 || !node.Exists() {
			return
		}
		visit(node, parents)
		if !node.IsAlias() {
			for _, child := range node.Children() {
				descend(child, append(parents, node))
			}
		}
	}
	descend(root, nil)
}

// switchSites sets the value that turns a chart's hook off.
func (f *finder) switchSites(s subject, setting *model.ValueSetting) []site {
	fd := field{path: pathOf(setting.Path), value: scalarOf(setting.Value)}
	var name []string
	for _, key := range f.subchartOf(s).With(fd.path...) {
		name = append(name, fmt.Sprint(key))
	}
	sites := f.parameterSites(s, func(parameter, _ string) bool { return parameter == dotted(name) }, fd.value)
	if sites = append(sites, narrowest(f.layers(s), fd)...); len(sites) == 0 {
		f.explain(s)
	}
	return sites
}

func scalarOf(value any) *splice.Value {
	switch v := value.(type) {
	case bool:
		return splice.Bool(v)
	case int:
		return splice.Int(v)
	case float64:
		return splice.Int(int(v))
	}
	return splice.String(fmt.Sprint(value))
}
