package edit

import (
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// field is a change to one value of an object, or of a file on the way to it.
type field struct {
	verb  splice.Verb
	path  splice.Path
	value *splice.Value
	index int
	// old is the scalar that is there now, or the list item that gives way; had says whether there is one.
	old    string
	had    bool
	beside string
	// outline is one word for each item that the list has now, by which to know a value that it is made from.
	outline []string
	// word stands for the new item in such a value.
	word string
}

func (fd field) at(path splice.Path) field {
	fd.path = path
	return fd
}

// lastKey is the key nearest to the value.
func (fd field) lastKey() string {
	for _, step := range slices.Backward(fd.path) {
		if key, ok := step.(string); ok {
			return key
		}
	}
	return ""
}

// way is one change of fields that would meet a goal.
type way struct {
	// on is the subject that changes, where that isn't the goal's own.
	on     *subject
	fields []field
	// touches are the leaves, or the parents of the leaves, that may change.
	touches []leaf
	met     func(after subject) bool
}

// goal is a change that is not yet met.
type goal struct {
	change  model.Change
	id      id
	subject subject
	// ways are alternatives, best first. The goals that add or remove an object have none.
	ways []way

	sites []site
	// obstacle says why the file that holds the field isn't edited, and failure why an edit didn't do.
	obstacle, failure string
}

func (g *goal) failed(reason string) {
	if g.failure == "" {
		g.failure = reason
	}
}

func (g *goal) isMet(after *index) bool {
	now, exists := after.subjects[g.id]
	if g.change.Target == model.OnChartValues {
		stoppedBeingHook := exists && g.subject.obj.Annotations().IsHook() && !now.obj.Annotations().IsHook()
		return !exists || stoppedBeingHook
	}
	if !exists {
		return false
	}
	if g.change.Op == model.Create {
		return now.is != nil && slices.ContainsFunc(now.is.Objects, g.creates)
	}
	return slices.ContainsFunc(g.ways, func(w way) bool { return w.met(now) })
}

// creates reports whether the goal is to add this object.
func (g *goal) creates(obj *model.Object) bool {
	if g.change.Op != model.Create {
		return false
	}
	created := g.change.Created()
	return obj.GroupKind() == created.GroupKind() && obj.Name == created.Name
}

// isLike reports whether two goals change the same field, whatever their objects.
func (g *goal) isLike(other *goal) bool {
	return g.change.Target == other.change.Target && slices.Equal(g.change.Path, other.change.Path)
}

func (s *search) goals() ([]*goal, error) {
	var goals []*goal
	for _, change := range s.changes {
		key, ok := s.before.find(subjectOf(change))
		if !ok {
			return nil, fmt.Errorf("can't %s: the object is not in the rendered repo", change.What)
		}
		g := &goal{change: change, id: key, subject: s.before.subjects[key]}
		if change.Objection != "" {
			return nil, s.refusal(g.subject, change.Objection)
		}
		g.ways = waysOf(change, g.subject)
		isRepeated := slices.ContainsFunc(goals, func(other *goal) bool {
			return other.id == key && other.change.What == change.What
		})
		if !isRepeated && !g.isMet(s.before) {
			goals = append(goals, g)
		}
	}
	return goals, nil
}

// subjectOf returns the object that a change is about, and the app that applies it.
func subjectOf(change model.Change) (*model.App, *model.Object) {
	switch app := change.App; change.Target {
	case model.OnApplication, model.OnManifests:
		return app.Parent, app.Object
	case model.OnApplicationSet:
		return app.Set.Parent, app.Set.Object
	default:
		return app, change.Object
	}
}

// waysOf lists the changes of fields that would each make a change real.
func waysOf(change model.Change, s subject) []way {
	var ways []way
	switch {
	case change.Op == model.Create || change.Target == model.OnChartValues:
		return nil
	case change.Op == model.Insert:
		ways = append(ways, inserting(s.obj, change))
	default:
		ways = append(ways, setting(s.obj, change.Path, change.Value))
		if byStep, ok := moveBetweenSteps(s, change); ok {
			ways = append(ways, byStep)
		}
	}
	if change.Or != nil {
		ways = append(ways, waysOf(*change.Or, s)...)
	}
	return ways
}

// setting is the way that gives one field of an object a value.
func setting(obj *model.Object, path kube.Path, value any) way {
	fd := field{path: splice.Path(path), value: valueOf(value)}
	if old := obj.Body.At(path); old != nil && kube.AsFields(old) == nil {
		fd.old = scalarText(old)
		fd.had = true
	}
	// What orders a hook belongs under the same condition as the hook, in a template.
	if isAnnotation(fd) && slices.Contains(stepAnnotations(), fd.lastKey()) {
		for _, hook := range []string{argo.HelmHookAnnotation, argo.HookAnnotation} {
			if obj.Annotations().Has(hook) {
				fd.beside = hook
			}
		}
	}
	met := func(after subject) bool { return includes(after.obj.Body.At(path), value) }
	return way{fields: []field{fd}, touches: []leaf{leafOf(path)}, met: met}
}

// stepAnnotations are those that decide an object's phase and wave.
func stepAnnotations() []string {
	return []string{argo.WaveAnnotation, argo.HookAnnotation, argo.HelmHookAnnotation, argo.HelmWeightAnnotation}
}

// inserting is the way that adds one item to a list of an object.
func inserting(obj *model.Object, change model.Change) way {
	before, _ := obj.Body.At(change.Path).([]any)
	fd := field{
		verb: splice.Insert, path: splice.Path(change.Path), value: valueOf(change.Value), index: splice.End,
		old: change.Replaces, had: change.Replaces != "",
	}
	if change.Index != model.AtEnd {
		fd.index = min(max(change.Index, 0), len(before))
	}
	list := leafOf(change.Path)
	touches := []leaf{list}
	if list == syncOptionsLeaf() {
		touches = []leaf{list.child(fd.value.Text()), list.child(change.Replaces)}
	}
	if list == leafAt(stepsKeys()...) {
		fd.word, fd.outline = outlineOfSteps(obj, change)
	}
	met := func(after subject) bool {
		items, _ := after.obj.Body.At(change.Path).([]any)
		if fd.index != splice.End {
			// The items that other changes insert may push this one back.
			added := max(len(items)-len(before), 1)
			items = items[min(fd.index, len(items)):min(fd.index+added, len(items))]
		}
		return anyIncludes(items, change.Value)
	}
	return way{fields: []field{fd}, touches: touches, met: met}
}
