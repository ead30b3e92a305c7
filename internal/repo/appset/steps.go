package appset

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func rollingSteps(set *model.Object) []kube.Fields {
	if set.Body.String("spec", "strategy", "type") != "RollingSync" {
		return nil
	}
	return set.Body.List("spec", "strategy", "rollingSync", "steps")
}

func selectingSteps(steps []kube.Fields, app *model.Object) []int {
	var selecting []int
	for i, step := range steps {
		if !slices.ContainsFunc(step.List("matchExpressions"), func(e kube.Fields) bool { return rejects(e, app) }) {
			selecting = append(selecting, i)
		}
	}
	return selecting
}

// rejects differs from a label selector: only In and NotIn exist, and a missing label fails In alone.
func rejects(expression kube.Fields, app *model.Object) bool {
	operator := expression.String("operator")
	value, labelled := app.Body.Get("metadata", "labels", expression.String("key")).(string)
	if !labelled {
		return operator == "In"
	}
	if slices.Contains(expression.Strings("values"), value) {
		return operator != "In"
	}
	return operator != "NotIn"
}
