package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// maxEntries is the most entries, of those named like an object, that are tried as its settings.
const maxEntries = 2

// guessedSites writes a field to the values that a chart may pass on to it.
func (f *finder) guessedSites(s subject, layers []layer, refs templateRefs, want field) []site {
	if want.verb == splice.Remove || len(want.outline) > 0 {
		return nil
	}
	absolute, relative := refs.passedOn(want)
	var sites []site
	if known := cmp.Or(s.obj.StandIn, s.obj.Known); known != nil && len(known.AnnotationsValue) > 0 && isAnnotation(want) {
		sites = narrowest(layers, want.at(pathOf(known.AnnotationsValue).With(want.lastKey())))
	}
	if s.obj.Origin.Kind == model.FromCatalog {
		return sites
	}
	isOpaque := len(refs.near) == 0 && !f.hasLiteralText(s)
	for _, entry := range entriesNamed(layers, refs) {
		guesses := relative
		if isOpaque {
			guesses = manifestShapedGuesses(s.obj, entry.root, want)
		}
		for _, guess := range guesses {
			sites = append(sites, entry.writeGuess(s.obj, layers, want, guess)...)
		}
	}
	for _, scope := range refs.scopes {
		for _, guess := range relative {
			if isMapIn(layers, scope.keys) && len(sites) == 0 {
				absolute = append(absolute, guess.at(pathOf(scope.keys).With(guess.path...)))
			}
		}
	}
	if isOpaque && isAnnotation(want) && s.obj.Origin.Kind == model.FromTemplate {
		absolute = append(absolute, conventionalGuesses(s.obj, want)...)
	}
	for _, guess := range absolute {
		for _, variant := range withWholeList(s.obj, want, guess) {
			sites = append(sites, narrowest(layers, variant)...)
		}
	}
	return sites
}

func (f *finder) hasLiteralText(s subject) bool {
	isNamed := func(doc editable) bool { return doc.root.Get("metadata", "name").Exists() }
	return slices.ContainsFunc(f.texts(s), isNamed)
}

func isAnnotation(want field) bool { return len(want.path) == 3 && want.path[1] == "annotations" }

func isMapIn(layers []layer, keys []string) bool {
	return slices.ContainsFunc(layers, func(l layer) bool { return l.root.Get(l.prefix.With(pathOf(keys)...)...).IsMap() })
}

// entry is a map in a layer that describes one object.
type entry struct {
	editable
	layer     layer
	nameMatch int
}

func entriesNamed(layers []layer, refs templateRefs) []entry {
	var entries []entry
	for _, l := range layers {
		walk(l.root, func(node splice.Node, parents []splice.Node) {
			if nameMatch := refs.nameMatch(node); nameMatch > 0 && len(parents) > 0 && node.Key() != "metadata" {
				entries = append(entries, entry{l.at(node), l, nameMatch})
			}
		})
	}
	// An entry of a collection is likelier than a section that happens to share the name.
	isMember := func(e entry) int { return min(len(e.root.Path)-len(e.layer.base)-len(e.layer.prefix), 2) }
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.nameMatch, a.nameMatch), cmp.Compare(isMember(b), isMember(a)))
	})
	return entries[:min(len(entries), maxEntries)]
}

// writeGuess writes into the entry and, if its layer is shared, over it from a narrower one.
func (e entry) writeGuess(obj *model.Object, layers []layer, want, guess field) []site {
	var sites []site
	for _, variant := range withWholeList(obj, want, guess) {
		now := e.root.Get(variant.path...)
		if variant.verb == splice.Set {
			variant.old = now.Text()
			variant.hasOld = variant.old != ""
		}
		full := e.root.Path.With(variant.path...)
		direct := e.write(variant.at(full))
		sites = append(sites, direct...)
		if path, ok := e.layer.relative(full); ok && (len(direct) == 0 || direct[0].reach > 0) {
			sites = append(sites, narrowest(layers, variant.at(path))...)
		}
	}
	return sites
}

// withWholeList adds, to a guess at a list, the one that writes all of it: a list replaces its default.
func withWholeList(obj *model.Object, want, guess field) []field {
	whole, length := wholeList(obj, want)
	if guess.verb != splice.Insert || length < 2 {
		return []field{guess}
	}
	return []field{guess, {path: guess.path, value: whole}}
}

// wholeList returns the list that an object has once an item is inserted.
func wholeList(obj *model.Object, want field) (list *splice.Value, length int) {
	before, _ := obj.Body.At(kube.Path(want.path)).([]any)
	var items []*splice.Value
	for _, item := range before {
		if !want.hasOld || item != want.old {
			items = append(items, valueOf(item))
		}
	}
	return splice.List(append(items, want.value)...), len(items) + 1
}

// manifestShapedGuesses guesses at an entry that is a manifest, or that repeats a manifest's fields one level up.
func manifestShapedGuesses(obj *model.Object, entry splice.Node, want field) []field {
	if entry.Get("metadata").Exists() && entry.Get("kind").Exists() {
		return []field{want}
	}
	short := want.at(want.path[1:])
	if key, _ := short.path[0].(string); want.path[0] == "metadata" && obj.Group == argo.Group {
		// The argocd-apps chart calls them additionalAnnotations and additionalLabels.
		return []field{want.at(splice.Path{"additional" + capitalised(key), want.lastKey()}), short}
	}
	return []field{short}
}

// conventionalGuesses lists the names that charts usually give to an object's annotations.
func conventionalGuesses(obj *model.Object, want field) []field {
	kind := strings.ToLower(obj.Kind[:1]) + obj.Kind[1:]
	paths := []splice.Path{{kind, "annotations"}, {kind + "Annotations"}, {"annotations"}}
	if obj.Kind == "CustomResourceDefinition" {
		paths = []splice.Path{{"crds", "annotations"}, {"crd", "annotations"}}
	} else if component := componentOf(obj); component != "" {
		own := []splice.Path{{component, kind + "Annotations"}, {component, "annotations"}, {component, kind, "annotations"}}
		paths = append(own, paths...)
	}
	guesses := make([]field, len(paths))
	for i, path := range paths {
		guesses[i] = want.at(path.With(want.lastKey()))
	}
	return guesses
}

// componentOf names, in camel case, the part of its chart that an object belongs to.
func componentOf(obj *model.Object) string {
	component := obj.Label("app.kubernetes.io/component")
	if at := strings.LastIndex(obj.Name, "-"); component == "" && at >= 0 {
		component = obj.Name[at+1:]
	}
	words := strings.Split(component, "-")
	for i := 1; i < len(words); i++ {
		words[i] = capitalised(words[i])
	}
	return strings.Join(words, "")
}

func capitalised(word string) string {
	first := min(len(word), 1)
	return strings.ToUpper(word[:first]) + word[first:]
}
