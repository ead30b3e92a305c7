package edit

import (
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// field is a change to one value of an object, or of a file that it comes from.
type field struct {
	verb  splice.Verb
	path  splice.Path
	value *splice.Value
	index int
	// old is the scalar that is there now, or the list item that is replaced; hasOld says whether there is one.
	old    string
	hasOld bool
	beside string
	// withAliases is set for a path through an anchor whose aliases are meant to change too.
	withAliases bool
	// outline is one word for each item that the list has now, by which to know a value that it is made from.
	outline []string
	// word stands for the new item in such a value.
	word string
	// holders are the rendered maps and lists on the way to the value, the nearest first.
	holders []any
	// inPlace and keepsSettings are those of the model.Change.
	inPlace, keepsSettings bool
}

// removesPath is true if the path itself is removed, rather than an item that old names in the list there.
func (want field) removesPath() bool { return want.verb == splice.Remove && !want.hasOld }

// onlyQuotes is true if a number or boolean becomes the same text as a string.
func (want field) onlyQuotes() bool {
	return want.verb == splice.Set && want.hasOld && want.value.IsString() && want.value.Text() == want.old
}

func (want field) at(path splice.Path) field {
	want.path = path
	return want
}

// lastKey is the key nearest to the value.
func (want field) lastKey() string {
	for _, step := range slices.Backward(want.path) {
		if key, ok := step.(string); ok {
			return key
		}
	}
	return ""
}

// alternative is one change of fields that would meet a goal.
type alternative struct {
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
	// alternatives are listed best first. The goals that add or remove an object have none.
	alternatives []alternative

	// sites are listed when first asked for, as a goal that a shared edit meets needs none.
	sites func() []site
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
	if g.change.Target == model.OnKustomization {
		return !listsAbsentEntry(now.defines, g.change)
	}
	if g.change.Op == model.Create {
		return now.defines != nil && slices.ContainsFunc(now.defines.Objects, g.creates)
	}
	return slices.ContainsFunc(g.alternatives, func(alt alternative) bool { return alt.met(now) })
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
	for _, change := range itemRemovalsLast(s.changes) {
		key, ok := s.before.find(subjectOf(change))
		if !ok {
			return nil, fmt.Errorf("can't %s: the object is not in the rendered repo", change.What)
		}
		g := &goal{change: change, id: key, subject: s.before.subjects[key]}
		if change.Objection != "" {
			return nil, s.refusal(g.subject, change.Objection)
		}
		g.alternatives = alternativesOf(change, g.subject)
		isRepeated := slices.ContainsFunc(goals, func(other *goal) bool {
			return other.id == key && other.change.What == change.What && other.isLike(g)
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
	case model.OnApplication, model.OnManifests, model.OnKustomization:
		return app.Parent, app.Object
	case model.OnApplicationSet:
		return app.Set.Parent, app.Set.Object
	default:
		return app, change.Object
	}
}

// alternativesOf lists the changes of fields that would each make a change real.
func alternativesOf(change model.Change, s subject) []alternative {
	var alternatives []alternative
	switch {
	case change.Op == model.Create, change.Target == model.OnChartValues, change.Target == model.OnKustomization:
		return nil
	case change.Op == model.Insert:
		alternatives = append(alternatives, inserting(s.obj, change))
	case change.Op == model.Quote:
		alternatives = append(alternatives, quoting(s.obj, change.Path))
	case change.Op == model.Remove:
		alternatives = append(alternatives, removing(s.obj, change.Path))
	default:
		alternatives = append(alternatives, setting(s.obj, change.Path, change.Value))
		if byStep, ok := moveBetweenSteps(s, change); ok {
			alternatives = append(alternatives, byStep)
		}
	}
	alternatives[0].fields[0].inPlace = change.InPlace
	alternatives[0].fields[0].keepsSettings = change.KeepsSettings
	if change.Or != nil {
		alternatives = append(alternatives, alternativesOf(*change.Or, s)...)
	}
	return alternatives
}

// setting is the alternative that gives one field of an object a value.
func setting(obj *model.Object, path kube.Path, value any) alternative {
	want := field{path: splice.Path(path), value: valueOf(value), holders: holdersOf(obj, path)}
	if old := valueAt(obj, path); old != nil && kube.AsFields(old) == nil {
		want.old = scalarText(old)
		want.hasOld = true
	}
	// What orders a hook belongs under the same condition as the hook, in a template.
	if isAnnotation(want) && slices.Contains(stepAnnotations(), want.lastKey()) {
		for _, hook := range []string{argo.HelmHookAnnotation, argo.HookAnnotation} {
			if obj.Annotations().Has(hook) {
				want.beside = hook
			}
		}
	}
	setsWaveZero := slices.Equal(path, kube.AnnotationPath(argo.WaveAnnotation)) && value == "0"
	met := func(after subject) bool {
		annotations := after.obj.Annotations()
		if setsWaveZero && !annotations.Has(argo.WaveAnnotation) && !annotations.Has(argo.HelmWeightAnnotation) {
			return true // 0 is the default, and a template may leave it out
		}
		return includes(valueAt(after.obj, path), value)
	}
	return alternative{fields: []field{want}, touches: []leaf{leafOf(path)}, met: met}
}

// stepAnnotations are those that decide an object's phase and wave.
func stepAnnotations() []string {
	return []string{argo.WaveAnnotation, argo.HookAnnotation, argo.HelmHookAnnotation, argo.HelmWeightAnnotation}
}

// inserting is the alternative that adds one item to a list of an object.
func inserting(obj *model.Object, change model.Change) alternative {
	before, _ := obj.Body.At(change.Path).([]any)
	want := field{
		verb: splice.Insert, path: splice.Path(change.Path), value: valueOf(change.Value), index: splice.End,
		old: change.Replaces, hasOld: change.Replaces != "", holders: holdersOf(obj, change.Path),
	}
	if change.Index != model.AtEnd {
		want.index = min(max(change.Index, 0), len(before))
	}
	list := leafOf(change.Path)
	touches := []leaf{list}
	if list == syncOptionsLeaf() {
		touches = []leaf{list.child(want.value.Text()), list.child(change.Replaces)}
	}
	if list == leafAt(stepsKeys()...) {
		want.word, want.outline = outlineOfSteps(obj, change)
	}
	met := func(after subject) bool {
		items, _ := after.obj.Body.At(change.Path).([]any)
		if !want.hasOld && len(items) <= len(before) && !anyIncludes(before, change.Value) {
			return false // the new item took the place of others
		}
		if want.index != splice.End {
			// The items that other changes insert may push this one back.
			added := max(len(items)-len(before), 1)
			items = items[min(want.index, len(items)):min(want.index+added, len(items))]
		}
		return anyIncludes(items, change.Value)
	}
	return alternative{fields: []field{want}, touches: touches, met: met}
}
