package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// maxRetries is the most that a block is given before its backoff is thought too short to keep.
const maxRetries = 40

// RetryPath is where an Application has its retry block.
func RetryPath() kube.Path { return kube.Path{"spec", "syncPolicy", "retry"} }

// Retry gives the app retries that outlast a slow provider. That is no cure where Argo CD starts no sync by itself,
// or where the retries already last.
func (p Planner) Retry() []Plan {
	if !p.retryWouldHelp() {
		return nil
	}
	retry := p.longRetry()
	return []Plan{Of("retry the sync for "+text.Duration(retry.Window().Round(time.Minute)), p.setRetry(retry)...)}
}

// setRetry says so where the app then waits for a person.
func (p Planner) setRetry(retry argo.Retry) []model.Change {
	changes := SetRetry(p.App, retry)
	if provider := p.ProviderApp(); provider != nil && provider != p.App && !provider.SyncsByItself() && len(changes) > 0 {
		changes[0].SideEffect = provider.Name + " has no automated sync, so someone must still sync it before the retries end"
	}
	return changes
}

func (p Planner) retryWouldHelp() bool { return p.App.SyncsByItself() && p.Window < p.Budget }

// longRetry spans about twice the budget. It keeps the app's own backoff, or copies a sibling's block, where it can.
func (p Planner) longRetry() argo.Retry {
	longestWait := max(5*time.Minute, (p.Budget / 4).Round(time.Minute))
	retry := argo.Retry{Duration: 15 * time.Second, Factor: 2, MaxDuration: longestWait}
	if own := cmp.Or(p.App.Retry, strayRetry(p.App)); own != nil && p.lengthened(*own).Limit < maxRetries {
		retry = *own
	} else if sibling := p.siblingRetry(); sibling != nil {
		retry = *sibling
	}
	if retry.Window() < p.Budget*3/2 {
		retry = p.lengthened(retry)
	}
	// Without refresh, a retry keeps the commit that it started with. With no known version, the author knows best.
	if version := p.Graph.World.Argo.Version; version.Known() {
		retry.Refresh = version.AtLeast(3, 2)
	}
	return retry
}

func (p Planner) lengthened(retry argo.Retry) argo.Retry {
	retry.Limit = 1
	for retry.Limit < maxRetries && retry.Window() < 2*p.Budget {
		retry.Limit++
	}
	return retry
}

func (p Planner) siblingRetry() *argo.Retry {
	for _, app := range p.Graph.World.Apps {
		if app.Parent != p.App.Parent || app.Retry == nil {
			continue
		}
		if window := app.Retry.Window(); window >= p.Budget*3/2 && window <= 4*p.Budget {
			return app.Retry
		}
	}
	return nil
}

// SetRetry writes a new retry block whole, and changes in an existing one only the values that differ.
func SetRetry(app *model.App, retry argo.Retry) []model.Change {
	set := func(path kube.Path, value any, what string) model.Change {
		return model.Change{
			App: app, Target: model.OnApplication, Shareable: true,
			Path: RetryPath().With(path...), Value: value, What: what,
		}
	}
	block := retryBlock(retry)
	written := kube.AsFields(app.Object.Body.At(RetryPath()))
	if len(written) == 0 {
		what := fmt.Sprintf("give %s a retry with a limit of %d", app.Object.Name, retry.Limit)
		changes := []model.Change{set(nil, block, what)}
		if stray := strayRetryPath(app); stray != nil {
			changes = append(changes, removeStrayFromApp(app, stray))
		}
		return changes
	}
	// A block that is silent on them has no retries, and the default backoff.
	defaults := argo.DefaultRetry()
	defaults.Limit = 0
	var changes []model.Change
	for _, keys := range [][]string{
		{"limit"}, {"refresh"}, {"backoff", "duration"}, {"backoff", "factor"}, {"backoff", "maxDuration"},
	} {
		wanted, now := block.Get(keys...), written.Get(keys...)
		if now == nil {
			now = retryBlock(defaults).Get(keys...)
		}
		if wanted != nil && amountOf(wanted) != amountOf(now) {
			path := kube.PathOf(keys...)
			changes = append(changes, set(path, wanted, fmt.Sprintf("set retry.%s of %s to %v", path, app.Object.Name, wanted)))
		}
	}
	return changes
}

func retryBlock(retry argo.Retry) model.Map {
	var backoff model.Map
	if retry.Duration > 0 {
		backoff = append(backoff, model.Entry{Key: "duration", Value: inOneUnit(retry.Duration)})
	}
	if retry.Factor > 0 {
		backoff = append(backoff, model.Entry{Key: "factor", Value: retry.Factor})
	}
	if retry.MaxDuration > 0 {
		backoff = append(backoff, model.Entry{Key: "maxDuration", Value: inOneUnit(retry.MaxDuration)})
	}
	block := model.Map{{Key: "limit", Value: retry.Limit}}
	if retry.Refresh {
		block = append(block, model.Entry{Key: "refresh", Value: true})
	}
	if len(backoff) > 0 {
		block = append(block, model.Entry{Key: "backoff", Value: backoff})
	}
	return block
}

// amountOf gives all spellings of a value one form. Argo CD reads a bare number as seconds.
func amountOf(value any) string {
	spelling := fmt.Sprint(value)
	if _, err := strconv.Atoi(spelling); err == nil {
		spelling += "s"
	}
	if d, err := time.ParseDuration(spelling); err == nil {
		return d.String()
	}
	return spelling
}

func inOneUnit(d time.Duration) string {
	switch {
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d%time.Second == 0:
		return fmt.Sprintf("%ds", d/time.Second)
	}
	return d.String()
}
