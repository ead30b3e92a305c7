package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

func takesValues(obj *model.Object) bool {
	kind := obj.Origin.Kind
	return kind == model.FromTemplate || kind == model.FromValues || kind == model.FromCatalog
}

// valueSites lists the values that a field may come from, or be passed on from.
func (f *finder) valueSites(s subject, texts []editable, want field) []site {
	if !takesValues(s.obj) {
		return nil
	}
	layers, refs := f.layers(s), f.templateRefsOf(s, texts, want)
	isSource := func(name, value string) bool { return want.hasOld && value == want.old && refs.suggests(name, want) }
	sites := f.parameterSites(s, isSource, want.value)
	if want.removesPath() || slices.ContainsFunc(want.path, isIndex) {
		sites = append(sites, copiedSites(layers, want)...)
	}
	sites = append(sites, sameValueSites(layers, refs, want)...)
	return append(sites, f.guessedSites(s, layers, refs, want)...)
}

// parameterSites changes the Application's Helm parameters that match.
func (f *finder) parameterSites(s subject, matches func(name, value string) bool, value *splice.Value) []site {
	source, _ := f.sourceOf(s)
	var sites []site
	for _, parameter := range source.root.Get("helm", "parameters").Children() {
		if old := parameter.Get("value"); value != nil && matches(parameter.Get("name").Text(), old.Text()) {
			replacement := field{path: old.Path, value: splice.String(value.Text()), old: old.Text(), hasOld: true}
			sites = append(sites, source.write(replacement)...)
		}
	}
	return sites
}

// maxMatches is the most values, of those that equal a field, that are tried as its source.
const maxMatches = 4

// sameValueSites changes a value that equals what the field renders to now.
func sameValueSites(layers []layer, refs templateRefs, want field) []site {
	type match struct {
		layer layer
		node  splice.Node
		score int
	}
	var matches []match
	for _, l := range layers {
		walk(l.root, func(node splice.Node, parents []splice.Node) {
			if !holds(node, want) {
				return
			}
			if score := refs.score(node, parents, want); score > 0 {
				matches = append(matches, match{l, node, score})
			}
		})
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	var sites []site
	for _, m := range matches[:min(len(matches), maxMatches)] {
		for _, variant := range spellings(m.node, want) {
			direct := m.layer.write(variant.at(m.node.Path))
			sites = append(sites, direct...)
			path, isOwn := m.layer.relative(m.node.Path)
			if isOwn && want.verb == splice.Set && (len(direct) == 0 || direct[0].reach > 0) {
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

func holds(node splice.Node, want field) bool {
	if len(want.outline) > 0 {
		isWord := func(item splice.Node, word string) bool { return item.Text() == word }
		return slices.EqualFunc(node.Children(), want.outline, isWord)
	}
	if want.removesPath() {
		return node.Key() != "" && node.Text() == want.old && (want.old != "" || node.Key() == want.lastKey())
	}
	if want.verb != splice.Set {
		return want.hasOld && node.IsList() && itemIndex(node, want.old) >= 0
	}
	return want.hasOld && !node.IsMap() && !node.IsList() && (node.Text() == want.old || want.quotesAsWritten(node))
}

// spellings lists the forms in which to write a field over a value. A number stays one where the template
// quotes it, but "with" and "default" swallow the number 0, so the string is tried too.
func spellings(old splice.Node, want field) []field {
	if want.word != "" {
		want.value = splice.String(want.word)
	}
	if want.quotesAsWritten(old) {
		return []field{want.asWritten(old)}
	}
	if want.verb != splice.Set || old.IsString() || want.onlyQuotes() {
		return []field{want}
	}
	n, err := strconv.Atoi(want.value.Text())
	if err != nil {
		return []field{want}
	}
	asNumber := want
	asNumber.value = splice.Int(n)
	return []field{asNumber, want}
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
func (f *finder) switchSites(s subject, change model.Change) []site {
	want := field{path: splice.Path(change.Path), value: valueOf(change.Value)}
	var name []string
	for _, key := range f.subchartOf(s).With(want.path...) {
		name = append(name, fmt.Sprint(key))
	}
	sites := f.parameterSites(s, func(parameter, _ string) bool { return parameter == dotted(name) }, want.value)
	if sites = append(sites, narrowest(f.layers(s), want)...); len(sites) == 0 {
		f.explain(s)
	}
	return sites
}
