package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/suggest"
)

// stage is a label that a RollingSync step selects. It is empty for a step that no single label leads into.
type stage struct{ label, value string }

func stagesOf(set *model.AppSet) []stage {
	var stages []stage
	for i, step := range set.Object.Body.List("spec", "strategy", "rollingSync", "steps") {
		var found stage
		if expressions := step.List("matchExpressions"); len(expressions) == 1 && expressions[0].String("operator") == "In" {
			if values := expressions[0].Strings("values"); len(values) > 0 {
				found = stage{expressions[0].String("key"), values[0]}
			}
		}
		// Otherwise an app that is in the step shows a label that leads there.
		for _, app := range set.Apps {
			if expressions := step.List("matchExpressions"); found.value == "" && len(expressions) > 0 && slices.Contains(app.Steps, i) {
				if key := expressions[0].String("key"); app.Object.Label(key) != "" {
					found = stage{key, app.Object.Label(key)}
				}
			}
		}
		stages = append(stages, found)
	}
	return stages
}

func (p planner) stageIntent(kind model.IntentKind, app *model.App, to stage) model.Intent {
	intent := p.onApp(kind, app)
	intent.Label, intent.Value = to.label, to.value
	return intent
}

// staged finds the apps, of one RollingSync set, that an app and its provider are or descend from.
func (p planner) staged() (consumer, provider *model.App) {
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

func (p planner) moveStages() []Plan {
	consumer, provider := p.staged()
	if consumer == nil || p.Mechanism == model.Race && p.Graph.World.Argo.ProgressiveSyncs != model.On {
		return nil
	}
	stages, own, theirs := stagesOf(consumer.Set), consumer.Steps[0], provider.Steps[0]
	usable := func(step int) bool { return step >= 0 && step < len(stages) && stages[step].label != "" }
	move := func(app *model.App, step int) Plan {
		return Plan{fmt.Sprintf("move %s to the stage %s", app.Name, stages[step].value), []model.Intent{p.stageIntent(model.SetStage, app, stages[step])}}
	}
	var plans []Plan
	if usable(theirs + 1) {
		plans = append(plans, move(consumer, theirs+1))
	}
	if usable(own - 1) {
		plans = append(plans, move(provider, own-1))
	}
	if own != theirs && usable(own) && usable(theirs) {
		swap := slices.Concat(move(consumer, theirs).Intents, move(provider, own).Intents)
		plans = append(plans, Plan{"swap the stages of " + consumer.Name + " and " + provider.Name, swap}, move(consumer, theirs), move(provider, own))
	}
	if usable(theirs) {
		added := stage{stages[theirs].label, "after-" + stages[theirs].value}
		step := p.stageIntent(model.AddStep, consumer, added)
		step.Wave = theirs + 1
		plans = append(plans, Plan{"give " + consumer.Name + " a step after " + provider.Name, []model.Intent{step, p.stageIntent(model.SetStage, consumer, added)}})
	}
	return plans
}

// giveStage mends a mistyped stage, or adds the step that the author forgot, or else uses the last step.
func (p planner) giveStage() []Plan {
	stages := stagesOf(p.App.Set)
	labelled := slices.DeleteFunc(slices.Clone(stages), func(s stage) bool { return s.label == "" })
	if len(labelled) == 0 || p.Graph.World.Argo.ProgressiveSyncs == model.Off {
		return nil
	}
	last := labelled[len(labelled)-1]
	move := func(to stage) Plan {
		return Plan{fmt.Sprintf("move %s to the stage %s", p.App.Name, to.value), []model.Intent{p.stageIntent(model.SetStage, p.App, to)}}
	}
	own := stage{last.label, p.App.Object.Label(last.label)}
	if own.value == "" {
		return []Plan{move(last)}
	}
	var plans []Plan
	for _, known := range labelled {
		if known.label == own.label && isTypo(own.value, known.value) {
			plans = append(plans, move(known))
		}
	}
	step := p.stageIntent(model.AddStep, p.App, own)
	step.Wave = p.firstStepNeeding(len(stages))
	return append(plans, Plan{"add a RollingSync step for the stage " + own.value, []model.Intent{step}}, move(last))
}

// isTypo takes "tier-3" beside "tier-2", and "infra-late" beside "infra", for stages of their own.
func isTypo(typed, known string) bool {
	similarLength := max(len(typed)-len(known), len(known)-len(typed)) <= 1
	return similarLength && !strings.ContainsAny(typed, "0123456789") && len(suggest.Nearest(typed, []string{known})) > 0
}

// firstStepNeeding is the first step, if any is before limit, with an app that needs this one.
func (p planner) firstStepNeeding(limit int) int {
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
