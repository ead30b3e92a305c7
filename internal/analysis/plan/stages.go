package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/suggest"
)

// stage is a label that a RollingSync step selects. It is empty for a step that no single label leads into.
type stage struct{ label, value string }

// StepsPath is where an ApplicationSet lists its RollingSync steps.
func StepsPath() kube.Path { return kube.Path{"spec", "strategy", "rollingSync", "steps"} }

// SetStage gives a generated app the label by which a RollingSync step selects it.
func SetStage(app *model.App, label, value string) model.Change {
	return model.Change{
		App: app, Target: model.OnApplication, Path: kube.Path{"metadata", "labels", label}, Value: value,
		What: fmt.Sprintf("move %s to %s %s", app.Object.Name, label, value),
	}
}

// AddStep gives a generated app's ApplicationSet a RollingSync step that selects one value of a label.
func AddStep(app *model.App, index int, label, value string) model.Change {
	expression := model.Map{
		{Key: "key", Value: label},
		{Key: "operator", Value: "In"},
		{Key: "values", Value: []any{value}},
	}
	return model.Change{
		App: app, Target: model.OnApplicationSet, Op: model.Insert, Path: StepsPath(), Index: index,
		Value: model.Map{{Key: "matchExpressions", Value: []any{expression}}},
		What:  fmt.Sprintf("add a step for %s %s to %s", label, value, app.Set.Object.Ref),
	}
}

func stagesOf(set *model.AppSet) []stage {
	var stages []stage
	for i, step := range set.Object.Body.List("spec", "strategy", "rollingSync", "steps") {
		stages = append(stages, stageOf(set, i, step.List("matchExpressions")))
	}
	return stages
}

func stageOf(set *model.AppSet, index int, expressions []kube.Fields) stage {
	if len(expressions) == 0 {
		return stage{}
	}
	key, values := expressions[0].String("key"), expressions[0].Strings("values")
	if len(expressions) == 1 && expressions[0].String("operator") == "In" && len(values) > 0 && values[0] != "" {
		return stage{key, values[0]}
	}
	// Otherwise an app that is in the step shows a label that leads there.
	for _, app := range set.Apps {
		if slices.Contains(app.Steps, index) && app.Object.Label(key) != "" {
			return stage{key, app.Object.Label(key)}
		}
	}
	return stage{}
}

func moveToStage(app *model.App, to stage) Plan {
	return Of(fmt.Sprintf("move %s to the stage %s", app.Name, to.value), SetStage(app, to.label, to.value))
}

// appsInOneSet finds the apps, of one RollingSync set, that an app and its provider are or descend from.
func (p Planner) appsInOneSet() (consumer, provider *model.App) {
	if p.Last().Provider == nil {
		return nil, nil
	}
	for consumer = p.App; consumer != nil; consumer = consumer.Parent {
		for provider = p.Last().Provider.App; provider != nil; provider = provider.Parent {
			if consumer != provider && consumer.Set == provider.Set && len(consumer.Steps) > 0 && len(provider.Steps) > 0 {
				return consumer, provider
			}
		}
	}
	return nil, nil
}

func (p Planner) moveStages() []Plan {
	consumer, provider := p.appsInOneSet()
	stepsMayBeIgnored := p.Mechanism == model.Race && p.Graph.World.Argo.ProgressiveSyncs != model.On
	if consumer == nil || stepsMayBeIgnored {
		return nil
	}
	stages := stagesOf(consumer.Set)
	own, theirs := consumer.Steps[0], provider.Steps[0]
	usable := func(step int) bool { return step >= 0 && step < len(stages) && stages[step].label != "" }
	var plans []Plan
	if usable(theirs + 1) {
		plans = append(plans, moveToStage(consumer, stages[theirs+1]))
	}
	if usable(own - 1) {
		plans = append(plans, moveToStage(provider, stages[own-1]))
	}
	if own != theirs && usable(own) && usable(theirs) {
		later, earlier := moveToStage(consumer, stages[theirs]), moveToStage(provider, stages[own])
		swap := Of("swap the stages of "+consumer.Name+" and "+provider.Name, later.Changes[0], earlier.Changes[0])
		plans = append(plans, swap, later, earlier)
	}
	if usable(theirs) {
		label, value := stages[theirs].label, "after-"+stages[theirs].value
		plans = append(plans, Of("give "+consumer.Name+" a step after "+provider.Name,
			AddStep(consumer, theirs+1, label, value), SetStage(consumer, label, value)))
	}
	return plans
}

// giveStage corrects a mistyped stage, or adds the step that the author forgot, or else uses the last step.
func (p Planner) giveStage() []Plan {
	stages := stagesOf(p.App.Set)
	labelled := slices.DeleteFunc(slices.Clone(stages), func(s stage) bool { return s.label == "" })
	if len(labelled) == 0 || p.Graph.World.Argo.ProgressiveSyncs == model.Off {
		return nil
	}
	last := labelled[len(labelled)-1]
	own := stage{last.label, p.App.Object.Label(last.label)}
	if own.value == "" {
		return []Plan{moveToStage(p.App, last)}
	}
	var plans []Plan
	for _, known := range labelled {
		if known.label == own.label && isTypo(own.value, known.value) {
			plans = append(plans, moveToStage(p.App, known))
		}
	}
	step := AddStep(p.App, p.firstStepNeeding(len(stages)), own.label, own.value)
	return append(plans, Of("add a RollingSync step for the stage "+own.value, step), moveToStage(p.App, last))
}

// isTypo takes "tier-3" beside "tier-2", and "infra-late" beside "infra", for stages of their own.
func isTypo(typed, known string) bool {
	similarLength := max(len(typed)-len(known), len(known)-len(typed)) <= 1
	return similarLength && !strings.ContainsAny(typed, "0123456789") && len(suggest.Nearest(typed, []string{known})) > 0
}

// firstStepNeeding is the first step, if any is before limit, with an app that needs this one.
func (p Planner) firstStepNeeding(limit int) int {
	for _, app := range p.App.Set.Apps {
		for _, node := range p.Graph.Nodes[app] {
			for _, need := range node.Needs {
				if len(app.Steps) > 0 && len(need.Providers) > 0 && need.Providers[0].Node.App == p.App {
					limit = min(limit, app.Steps[0])
				}
			}
		}
	}
	return limit
}
