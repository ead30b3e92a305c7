package edit

import (
	"reflect"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// minForKindPatch is how many objects must need one annotation before a patch aims at their kind.
const minForKindPatch = 3

// kindPatch annotates all objects of a kind with one patch, if they all need it. Its selector spares an object that
// has the annotation, now or in future.
func (f *finder) kindPatch(s subject, k kustomization, want field) []site {
	if !isAnnotation(want) || want.hasOld || s.obj != f.goal.subject.obj || len(f.goal.alternatives) == 0 {
		return nil
	}
	if !f.isWantedByItsKind(s, k, want.lastKey()) || !f.mayEdit(s, k.file) {
		return nil
	}
	target := splice.Map()
	if s.obj.Group != "" {
		target = target.With("group", splice.String(s.obj.Group))
	}
	target = target.With("kind", splice.String(s.obj.Kind)).With("annotationSelector", splice.Quoted("!"+want.lastKey()))
	body := withValue(identity(s.obj, "any"), want.path, want.value) // Kustomize wants a name, and goes by the target
	entry := splice.Map().With("target", target).With("patch", splice.Block(splice.Format(body)))
	return []site{{f.reachOf(k.file), func(d *draft) error {
		op := splice.Op{Verb: splice.Insert, Path: k.root.Path.With("patches"), Value: entry, Index: splice.End}
		return d.splice(k.file, splice.YAML, op)
	}}}
}

// isWantedByItsKind reports whether the current goal is shared by every object that kindPatch would select.
func (f *finder) isWantedByItsKind(s subject, k kustomization, annotation string) bool {
	wanting := map[*model.Object]bool{}
	for _, g := range f.goals {
		isComparable := g.subject.app == s.app && len(g.alternatives) > 0
		if isComparable && slices.EqualFunc(g.alternatives[0].fields, f.goal.alternatives[0].fields, isSameField) {
			wanting[g.subject.obj] = true
		}
	}
	selected := 0
	for _, other := range s.app.Objects {
		isIncluded := slices.ContainsFunc(other.Origin.Layers, func(l model.Layer) bool { return l.File == k.file })
		if !other.Is(s.obj.Group, s.obj.Kind) || !isIncluded || other.Annotations().Has(annotation) {
			continue
		}
		if !wanting[other] {
			return false
		}
		selected++
	}
	return selected >= minForKindPatch
}

// isSameField compares two changes, whatever their objects.
func isSameField(a, b field) bool {
	a.holders = nil
	b.holders = nil
	return reflect.DeepEqual(a, b)
}

// newPatch adds an inline patch for one object to a kustomization, or adds to the one that another goal just wrote.
func (f *finder) newPatch(s subject, k kustomization, want field) []site {
	merged, mergeable := asMerge(s.obj, want)
	operation, hasOperation := operationFor(want)
	isPatchable := mergeable || hasOperation
	if !isPatchable || !f.mayEdit(s, k.file) {
		return nil
	}
	name := originalName(s.obj)
	body := splice.List(operation)
	if mergeable {
		body = withValue(identity(s.obj, name), merged.path, merged.value)
	}
	listed := len(k.root.Get("patches").Children())
	entry := splice.Map().With("target", targetOf(s, name)).With("patch", splice.Block(splice.Format(body)))
	return []site{{f.reachOf(k.file), func(d *draft) error {
		patches := k.root.Path.With("patches")
		for _, earlier := range d.get(k.file, splice.YAML, patches).Children()[listed:] {
			inner := earlier.Get("patch", splice.Inside{})
			isSameTarget := earlier.Get("target", "kind").Text() == s.obj.Kind && earlier.Get("target", "name").Text() == name
			if !mergeable && inner.IsList() && isSameTarget && len(earlier.Get("target").Children()) == 2 {
				return d.splice(k.file, splice.YAML,
					splice.Op{Verb: splice.Insert, Path: inner.Path, Value: operation, Index: splice.End})
			}
			if !mergeable || inner.Get("kind").Text() != s.obj.Kind || inner.Get("metadata", "name").Text() != name {
				continue
			}
			if want.verb == splice.Insert && inner.Get(want.path...).Exists() {
				merged = want
			}
			op := splice.Op{Verb: merged.verb, Path: inner.Path.With(want.path...), Value: merged.value, Index: splice.End}
			return d.splice(k.file, splice.YAML, op)
		}
		return d.splice(k.file, splice.YAML, splice.Op{Verb: splice.Insert, Path: patches, Value: entry, Index: splice.End})
	}}}
}

// operationFor writes a field as an operation of a JSON patch, which can reach into a list.
func operationFor(want field) (*splice.Value, bool) {
	at := want.path
	if want.verb == splice.Insert {
		if at = at.With(want.index); want.index == splice.End {
			at = want.path.With("-")
		}
	}
	operation := func(verb string) *splice.Value {
		return splice.Map().With("op", splice.String(verb)).With("path", splice.String(pointer(at)))
	}
	switch {
	case pointer(at) == "":
		return nil, false
	case want.verb == splice.Remove:
		return operation("remove"), want.removesPath()
	case want.verb == splice.Set && want.hasOld:
		return operation("replace").With("value", want.value), true
	}
	return operation("add").With("value", want.value), true
}

// identity is the start of a manifest.
func identity(obj *model.Object, name string) *splice.Value {
	apiVersion := strings.TrimPrefix(obj.Group+"/"+obj.Version, "/")
	return splice.Map().With("apiVersion", splice.String(apiVersion)).With("kind", splice.String(obj.Kind)).
		With("metadata", splice.Map().With("name", splice.String(name)))
}

// targetOf names the namespace and group only where another object of the app would match without them.
func targetOf(s subject, name string) *splice.Value {
	target := splice.Map().With("kind", splice.String(s.obj.Kind)).With("name", splice.String(name))
	for _, other := range s.app.Objects {
		if other == s.obj || other.Kind != s.obj.Kind || originalName(other) != name {
			continue
		}
		if other.Group != s.obj.Group {
			target = withValue(target, splice.Path{"group"}, splice.String(s.obj.Group))
		} else if other.Namespace != s.obj.Namespace {
			target = withValue(target, splice.Path{"namespace"}, splice.String(s.obj.Namespace))
		}
	}
	return target
}
