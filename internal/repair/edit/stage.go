package edit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

func stepsKeys() []string { return []string{"spec", "strategy", "rollingSync", "steps"} }

// selector returns the path, from the set's root, and the items of the list by which a step selects on a label.
func selector(set *model.Object, step int, label string) (splice.Path, []string) {
	steps := set.Body.List(stepsKeys()...)
	if step >= len(steps) {
		return nil, nil
	}
	for i, expression := range steps[step].List("matchExpressions") {
		if expression.String("key") == label && expression.String("operator") == "In" {
			return pathOf(stepsKeys()).With(step, "matchExpressions", i, "values"), expression.Strings("values")
		}
	}
	return nil, nil
}

func selects(set *model.Object, step int, label, value string) bool {
	_, values := selector(set, step, label)
	return slices.Contains(values, value)
}

func stageGoal(app subject, label, value string) *goal {
	g := &goal{
		what: fmt.Sprintf("move %s to %s %s", app.obj.Name, label, value),
		ways: []way{setting(app.obj, splice.String(value), "metadata", "labels", label)},
	}
	if byStep, ok := moveBetweenSteps(app, label, value); ok {
		g.ways = append(g.ways, byStep)
	}
	return g
}

// moveBetweenSteps serves a label that can't change, such as the app's name: the steps' lists change instead.
func moveBetweenSteps(app subject, label, value string) (way, bool) {
	own := app.obj.Label(label)
	if !app.isGenerated() || own == "" {
		return way{}, false
	}
	set := setOf(app.world, app.is.Set)
	if slices.ContainsFunc(app.is.Set.Apps, func(a *model.App) bool { return a != app.is && a.Object.Label(label) == own }) {
		return way{}, false
	}
	w := way{on: &set, touches: []leaf{leafAt(stepsKeys()...)}}
	arrives := false
	for step := range app.is.Set.Steps {
		path, values := selector(set.obj, step, label)
		if !arrives && slices.Contains(values, value) {
			arrives = true
			w.fields = append(w.fields, field{verb: splice.Insert, path: path, value: splice.String(own), index: splice.End, outline: values, word: own})
		} else if slices.Contains(values, own) {
			w.fields = append(w.fields, field{verb: splice.Remove, path: path, old: own, had: true, outline: values})
		}
	}
	w.met = func(after subject) bool {
		return after.isGenerated() && len(after.is.Steps) == 1 && after.obj.Label(label) == own &&
			selects(after.is.Set.Object, after.is.Steps[0], label, value)
	}
	return w, arrives
}

func stepGoals(set *model.Object, intent model.Intent) ([]*goal, error) {
	if !set.Is(argo.Group, "ApplicationSet") {
		return nil, errors.New(set.Name + " doesn't come from an ApplicationSet, so it has no steps")
	}
	count := len(set.Body.List(stepsKeys()...))
	index := min(max(intent.Wave, 0), count)
	expression := splice.Map().With("key", splice.String(intent.Label)).With("operator", splice.String("In")).
		With("values", splice.List(splice.String(intent.Value)))
	fd := field{verb: splice.Insert, path: pathOf(stepsKeys()), index: index, word: intent.Value,
		value: splice.Map().With("matchExpressions", splice.List(expression))}
	for step := range count {
		_, values := selector(set, step, intent.Label)
		fd.outline = append(fd.outline, values[:min(len(values), 1)]...)
	}
	met := func(after subject) bool {
		// The steps that other intents add may push this one back.
		added := len(after.obj.Body.List(stepsKeys()...)) - count
		for step := index; step < index+max(added, 1); step++ {
			if selects(after.obj, step, intent.Label, intent.Value) {
				return true
			}
		}
		return false
	}
	what := fmt.Sprintf("add a step for %s %s to %s", intent.Label, intent.Value, set.Ref)
	return []*goal{{what: what, ways: []way{{fields: []field{fd}, touches: []leaf{leafAt(stepsKeys()...)}, met: met}}}}, nil
}
