package edit

import (
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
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

// movesStage reports whether a change sets a label of an app that RollingSync steps may select.
func movesStage(change model.Change) bool {
	setsLabel := len(change.Path) == 3 && change.Path.IsUnder(kube.Path{"metadata", "labels"})
	return setsLabel && change.Target == model.OnApplication
}

// moveBetweenSteps serves a label that can't change, such as the app's name: the steps' lists change instead.
func moveBetweenSteps(app subject, change model.Change) (alternative, bool) {
	if !movesStage(change) {
		return alternative{}, false
	}
	label, value := fmt.Sprint(change.Path[2]), fmt.Sprint(change.Value)
	own := app.obj.Label(label)
	if !app.isGenerated() || own == "" {
		return alternative{}, false
	}
	set := setOf(app.world, app.defines.Set)
	sharesLabel := func(a *model.App) bool { return a != app.defines && a.Object.Label(label) == own }
	if slices.ContainsFunc(app.defines.Set.Apps, sharesLabel) {
		return alternative{}, false
	}
	alt := alternative{on: &set, touches: []leaf{leafAt(stepsKeys()...)}}
	arrives := false
	for step := range app.defines.Set.Steps {
		path, values := selector(set.obj, step, label)
		if !arrives && slices.Contains(values, value) {
			arrives = true
			alt.fields = append(alt.fields, field{
				verb: splice.Insert, path: path, value: splice.String(own), index: splice.End,
				outline: values, word: own,
			})
		} else if slices.Contains(values, own) {
			alt.fields = append(alt.fields, field{verb: splice.Remove, path: path, old: own, hasOld: true, outline: values})
		}
	}
	alt.met = func(after subject) bool {
		return after.isGenerated() && len(after.defines.Steps) == 1 && after.obj.Label(label) == own &&
			selects(after.defines.Set.Object, after.defines.Steps[0], label, value)
	}
	return alt, arrives
}

// outlineOfSteps gives one word for a new step and for each old one, since a chart may make its steps from such a list.
func outlineOfSteps(set *model.Object, change model.Change) (word string, outline []string) {
	step, _ := change.Value.(model.Map)
	expressions, _ := step.Get("matchExpressions").([]any)
	if len(expressions) == 0 {
		return "", nil
	}
	expression, _ := expressions[0].(model.Map)
	label, _ := expression.Get("key").(string)
	if values, _ := expression.Get("values").([]any); len(values) > 0 {
		word = fmt.Sprint(values[0])
	}
	for i := range set.Body.List(stepsKeys()...) {
		_, values := selector(set, i, label)
		outline = append(outline, values[:min(len(values), 1)]...)
	}
	return word, outline
}
