package edit

import (
	"errors"
	"fmt"
	"slices"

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

// goal is an intent, or a part of one, that is not yet met.
type goal struct {
	intent  model.Intent
	id      id
	subject subject
	// what is an imperative phrase for readers.
	what string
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
	if g.intent.Kind == model.SetValue {
		return !exists || isHook(g.subject.obj) && !isHook(now.obj)
	}
	if !exists {
		return false
	}
	if g.intent.Kind == model.AddNamespace {
		return hasNamespace(now.is, g.intent.Value)
	}
	return slices.ContainsFunc(g.ways, func(w way) bool { return w.met(now) })
}

func (s *search) goals() ([]*goal, error) {
	var goals []*goal
	for _, intent := range s.intents {
		app, obj := subjectOf(intent)
		key, ok := s.before.find(app, obj)
		if !ok {
			return nil, fmt.Errorf("the %s intent names an object that is not in the rendered repo", intent.Kind)
		}
		parts, err := goalsOf(intent, s.before.subjects[key], s.intents)
		if err != nil {
			return nil, s.refusal(intent, s.before.subjects[key], err.Error())
		}
		for _, g := range parts {
			g.intent, g.id, g.subject = intent, key, s.before.subjects[key]
			repeated := slices.ContainsFunc(goals, func(other *goal) bool { return other.id == key && other.what == g.what })
			if !repeated && !g.isMet(s.before) {
				goals = append(goals, g)
			}
		}
	}
	return goals, nil
}

// subjectOf returns the object that an intent changes, and the app that applies it.
func subjectOf(intent model.Intent) (*model.App, *model.Object) {
	switch app := intent.App; {
	case app == nil || slices.Contains([]model.IntentKind{model.SetWave, model.SetHook, model.ObjectOption, model.SetValue}, intent.Kind):
		return app, intent.Object
	case intent.Kind == model.AddStep && app.Set != nil:
		return app.Set.Parent, app.Set.Object
	default:
		return app.Parent, app.Object
	}
}

// goalsOf splits an intent. The other intents on the same object bear on how it is written.
func goalsOf(intent model.Intent, s subject, all []model.Intent) ([]*goal, error) {
	var siblings []model.Intent
	for _, other := range all {
		if other.App == intent.App && other.Object == intent.Object {
			siblings = append(siblings, other)
		}
	}
	switch intent.Kind {
	case model.SetWave:
		return []*goal{waveGoal(s.obj, intent.Wave, siblings)}, nil
	case model.SetHook:
		return hookGoals(s.obj, intent.Phase), nil
	case model.ObjectOption:
		return objectOptionGoals(s.obj, siblings)
	case model.AppOption:
		return []*goal{appOptionGoal(s.obj, intent.Option)}, nil
	case model.SetRetry:
		return retryGoals(s.obj, intent.Retry), nil
	case model.SetStage:
		return []*goal{stageGoal(s, intent.Label, intent.Value)}, nil
	case model.AddStep:
		return stepGoals(s.obj, intent)
	case model.AddNamespace:
		return []*goal{{what: fmt.Sprintf("add Namespace %s to %s", intent.Value, s.obj.Name)}}, nil
	case model.SetValue:
		if intent.Setting == nil || len(intent.Setting.Path) == 0 {
			return nil, errors.New("no chart value is known that removes " + s.obj.String())
		}
		return []*goal{{what: fmt.Sprintf("set the chart value %s to %v", dotted(intent.Setting.Path), intent.Setting.Value)}}, nil
	}
	return nil, fmt.Errorf("%q is not a change that can be made", intent.Kind)
}

// setting is the way that gives one scalar of an object a value.
func setting(obj *model.Object, value *splice.Value, keys ...string) way {
	fd := field{path: pathOf(keys), value: value}
	if old := obj.Body.Get(keys...); old != nil {
		fd.old, fd.had = fmt.Sprint(old), true
	}
	met := func(after subject) bool {
		now := after.obj.Body.Get(keys...)
		_, isString := now.(string)
		return now != nil && fmt.Sprint(now) == value.Text() && (isString || keys[0] != "metadata")
	}
	return way{fields: []field{fd}, touches: []leaf{leafAt(keys...)}, met: met}
}

func pathOf(keys []string) splice.Path {
	path := make(splice.Path, len(keys))
	for i, key := range keys {
		path[i] = key
	}
	return path
}
