package rules

import (
	"testing"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func TestARuleMayEditOnlyWhatItDeclares(t *testing.T) {
	app := &model.App{Object: &model.Object{}}
	wave := plan.SetWave(app, &model.Object{}, 1)
	prune := model.Change{Target: model.OnApplication, Path: kube.Path{"spec", "syncPolicy", "automated", "prune"}}
	waveOrPrune := wave
	waveOrPrune.Or = &prune
	secret := model.Change{Target: model.OnManifests, Op: model.Create, Value: model.Map{{Key: "kind", Value: "Secret"}}}
	for name, c := range map[string]struct {
		rule    string
		change  model.Change
		allowed bool
	}{
		"a wave, for order":           {"wave-deadlock", wave, true},
		"a wave, for size":            {"oversized", wave, false},
		"an option, for size":         {"oversized", plan.AddAppOption(app, argo.ServerSideApply), true},
		"prune":                       {"wave-deadlock", prune, false},
		"prune as a second choice":    {"wave-deadlock", waveOrPrune, false},
		"a new Namespace":             {"namespace-missing", plan.AddNamespace(app, "shop"), true},
		"a new Secret":                {"secret-order", secret, false},
		"a chart's value, for size":   {"oversized", model.Change{Target: model.OnChartValues}, false},
		"anything, for no known rule": {"absent", wave, false},
	} {
		if got := Named(c.rule).Cure.MayEdit.Allow(c.change); got != c.allowed {
			t.Errorf("%s: allowed is %v", name, got)
		}
	}
}
