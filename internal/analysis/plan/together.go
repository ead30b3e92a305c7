package plan

import (
	"fmt"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// RetryAll cures several lost races with one longer retry for each app. It leaves out an app whose Application can't
// be edited.
func RetryAll(races []Planner) []Plan {
	var changes []model.Change
	seen := map[*model.App]bool{}
	apps, shortest := 0, argo.Forever
	for _, p := range races {
		isPinned := p.Pinned != nil && !seen[p.App] && p.Pinned(p.App, nil)
		if seen[p.App] || isPinned || !p.retryWouldHelp() {
			continue
		}
		seen[p.App] = true
		apps++
		retry := p.longRetry()
		shortest = min(shortest, retry.Window())
		changes = append(changes, p.setRetry(retry)...)
	}
	if apps == 0 {
		return nil
	}
	syncs := "the sync"
	if apps > 1 {
		syncs = fmt.Sprintf("the syncs of %d apps", apps)
	}
	return []Plan{Of("retry "+syncs+" for "+text.Duration(shortest.Round(time.Minute)), changes...)}
}

// ReorderAll solves several deadlocks among the steps of one app at once, so that no cure undoes another.
func ReorderAll(deadlocks []Planner) []Plan {
	var broken []constraint
	for _, p := range deadlocks {
		if len(p.switchHookOff()) > 0 {
			return nil // the chart's own switch is better than any order
		}
		broken = append(broken, p.lateSteps()...)
	}
	first := deadlocks[0]
	return append(correctWaves(deadlocks...), first.reorder(first.Misordered, broken)...)
}
