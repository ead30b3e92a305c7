package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// maxEntries is the most entries, of those named like an object, that are tried as its settings.
const maxEntries = 2

// guessedSites writes a field to the values that a chart may pass on to it.
func (f *finder) guessedSites(s subject, layers []layer, c clues, fd field) []site {
	if fd.verb == splice.Remove || len(fd.outline) > 0 {
		return nil
	}
	absolute, relative := c.passedOn(fd)
	var sites []site
	if known := cmp.Or(s.obj.StandIn, s.obj.Known); known != nil && len(known.AnnotationsValue) > 0 && isAnnotation(fd) {
		sites = narrowest(layers, fd.at(pathOf(known.AnnotationsValue).With(fd.lastKey())))
	}
	if s.obj.Origin.Kind == model.FromCatalog {
		return sites
	}
	isOpaque := len(c.near) == 0 && !f.hasLiteralText(s)
	for _, entry := range entriesNamed(layers, c) {
		guesses := relative
		if isOpaque {
			guesses = mirrored(s.obj, entry.root, fd)
		}
		for _, guess := range guesses {
			sites = append(sites, entry.writeGuess(s.obj, layers, fd, guess)...)
		}
	}
	for _, scope := range c.scopes {
		for _, guess := range relative {
			if isMapIn(layers, scope.keys) && len(sites) == 0 {
				absolute = append(absolute, guess.at(pathOf(scope.keys).With(guess.path...)))
			}
		}
	}
	if isOpaque && isAnnotation(fd) && s.obj.Origin.Kind == model.FromTemplate {
		absolute = append(absolute, conventional(s.obj, fd)...)
	}
	for _, guess := range absolute {
		for _, variant := range withWholeList(s.obj, fd, guess) {
			sites = append(sites, narrowest(layers, variant)...)
		}
	}
	return sites
}

func (f *finder) hasLiteralText(s subject) bool {
	return slices.ContainsFunc(f.texts(s), func(h holder) bool { return h.root.Get("metadata", "name").Exists() })
}

func isAnnotation(fd field) bool { return len(fd.path) == 3 && fd.path[1] == "annotations" }

func isMapIn(layers []layer, keys []string) bool {
	return slices.ContainsFunc(layers, func(l layer) bool { return l.root.Get(l.prefix.With(pathOf(keys)...)...).IsMap() })
}

// entry is a map in a layer that describes one object.
type entry struct {
	holder
	layer  layer
	naming int
}

func entriesNamed(layers []layer, c clues) []entry {
	var entries []entry
	for _, l := range layers {
		walk(l.root, func(node splice.Node, parents []splice.Node) {
			if naming := c.naming(node); naming > 0 && len(parents) > 0 && node.Key() != "metadata" {
				entries = append(entries, entry{l.at(node), l, naming})
			}
		})
	}
	// An entry of a collection is likelier than a section that happens to share the name.
	isMember := func(e entry) int { return min(len(e.root.Path)-len(e.layer.base)-len(e.layer.prefix), 2) }
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.naming, a.naming), cmp.Compare(isMember(b), isMember(a)))
	})
	return entries[:min(len(entries), maxEntries)]
}

// writeGuess writes into the entry and, if its layer is shared, over it from a narrower one.
func (e entry) writeGuess(obj *model.Object, layers []layer, fd, guess field) []site {
	var sites []site
	for _, variant := range withWholeList(obj, fd, guess) {
		now := e.root.Get(variant.path...)
		if variant.verb == splice.Set {
			variant.old, variant.had = now.Text(), now.Text() != ""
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
func withWholeList(obj *model.Object, fd, guess field) []field {
	whole, length := wholeList(obj, fd)
	if guess.verb != splice.Insert || length < 2 {
		return []field{guess}
	}
	return []field{guess, {path: guess.path, value: whole}}
}

// wholeList returns the list of strings that an object has once an item is inserted.
func wholeList(obj *model.Object, fd field) (list *splice.Value, length int) {
	var keys []string
	for _, step := range fd.path {
		key, _ := step.(string)
		keys = append(keys, key)
	}
	var items []*splice.Value
	for _, item := range obj.Body.Strings(keys...) {
		if !fd.had || item != fd.old {
			items = append(items, splice.String(item))
		}
	}
	return splice.List(append(items, fd.value)...), len(items) + 1
}

// mirrored guesses at an entry that is a manifest, or that repeats a manifest's fields one level up.
func mirrored(obj *model.Object, entry splice.Node, fd field) []field {
	if entry.Get("metadata").Exists() && entry.Get("kind").Exists() {
		return []field{fd}
	}
	short := fd.at(fd.path[1:])
	if key, _ := short.path[0].(string); fd.path[0] == "metadata" && obj.Group == argo.Group {
		// The argocd-apps chart calls them additionalAnnotations and additionalLabels.
		return []field{fd.at(splice.Path{"additional" + capitalised(key), fd.lastKey()}), short}
	}
	return []field{short}
}

// conventional lists the names that charts usually give to an object's annotations.
func conventional(obj *model.Object, fd field) []field {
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
		guesses[i] = fd.at(path.With(fd.lastKey()))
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
