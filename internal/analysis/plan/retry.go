package plan

import (
	"time"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// maxRetries is the most that a block is given before its backoff is thought too short to keep.
const maxRetries = 40

// retry is no cure where Argo CD starts no sync by itself, or where the retries already last.
func (p planner) retry() []Plan {
	if p.Window >= p.Budget || !p.App.Automated && (p.App.Set == nil || p.App.Set.Steps == 0) {
		return nil
	}
	intent := p.onApp(model.SetRetry, p.App)
	intent.Retry = p.longRetry()
	return []Plan{{"retry the sync for " + rules.Span(intent.Retry.Window().Round(time.Minute)), []model.Intent{intent}}}
}

// longRetry spans about twice the budget. It keeps the app's own backoff, or copies a sibling's block, where it can.
func (p planner) longRetry() argo.Retry {
	retry := argo.Retry{Duration: 15 * time.Second, Factor: 2, MaxDuration: max(5*time.Minute, (p.Budget / 4).Round(time.Minute))}
	if own := p.App.Retry; own != nil && p.lengthened(*own).Limit < maxRetries {
		retry = *own
	} else if sibling := p.siblingRetry(); sibling != nil {
		retry = *sibling
	}
	if retry.Window() < p.Budget*3/2 {
		retry = p.lengthened(retry)
	}
	// Without refresh, a retry keeps the commit that it started with.
	retry.Refresh = p.Graph.World.Argo.Version.AtLeast(3, 2) || retry.Refresh && !p.Graph.World.Argo.Version.Known()
	return retry
}

func (p planner) lengthened(retry argo.Retry) argo.Retry {
	for retry.Limit = 1; retry.Limit < maxRetries && retry.Window() < 2*p.Budget; {
		retry.Limit++
	}
	return retry
}

func (p planner) siblingRetry() *argo.Retry {
	for _, app := range p.Graph.World.Apps {
		if app.Parent == p.App.Parent && app.Retry != nil {
			if window := app.Retry.Window(); window >= p.Budget*3/2 && window <= 4*p.Budget {
				return app.Retry
			}
		}
	}
	return nil
}
