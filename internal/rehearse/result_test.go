package rehearse

import (
	"slices"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/child"
	"github.com/syncmend/syncmend/internal/rehearse/guard"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/plan"
)

func TestAnAppThatIsLeftOutCountsOnlyIfItsParentIsStuck(t *testing.T) {
	root := &model.App{Name: "root"}
	world := &model.World{Apps: []*model.App{root, {Name: "shop", Parent: root}, {Name: "blog", Parent: root}}}
	planned := &plan.Plan{Guard: guard.Rules{Apps: map[string]string{"root": "", "shop": ""}}}
	for name, test := range map[string]struct {
		unsettled, listed []string
		outcome           judge.Outcome
	}{
		"alone":         {unsettled: []string{"blog"}, listed: []string{"root", "shop"}, outcome: judge.Converged},
		"with the app":  {unsettled: []string{"blog", "shop"}, listed: []string{"root", "shop"}, outcome: judge.Stuck},
		"with the root": {unsettled: []string{"blog", "root"}, listed: []string{"root", "shop", "blog"}, outcome: judge.Stuck},
	} {
		answer := &child.Answer{}
		for _, app := range world.Apps {
			settled := !slices.Contains(test.unsettled, app.Name)
			answer.Apps = append(answer.Apps, judge.App{Name: app.Name, Sync: argo.Synced, Settled: settled})
		}
		result := &Result{Outcome: judge.Stuck}
		result.addApps(world, planned, answer)
		var listed []string
		for _, app := range result.Apps {
			listed = append(listed, app.Name)
		}
		if result.Outcome != test.outcome || !slices.Equal(listed, test.listed) {
			t.Errorf("%s: %s, with %v", name, result.Outcome, listed)
		}
	}
}
