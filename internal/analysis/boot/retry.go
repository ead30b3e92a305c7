package boot

import (
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// RetryOf is the policy that an app's operations get. A RollingSync step starts them whatever the app says.
func RetryOf(app *model.App, version argo.Version, rolling bool) argo.Retry {
	switch {
	case app.Retry != nil:
		return *app.Retry
	case rolling && !version.Before(3, 1), !rolling && app.Automated:
		return argo.DefaultRetry()
	}
	return argo.Retry{}
}

func (p *play) retryOf(app *model.App) argo.Retry {
	return RetryOf(app, p.graph.World.Argo.Version, p.usesRollingSync(app.Set))
}

// windowAfter is how long an app lasts if its first attempt fails only after a delay.
func (p *play) windowAfter(delay time.Duration, app *model.App) time.Duration {
	if window := p.retryOf(app).Window(); window < argo.Forever-delay {
		return delay + window
	}
	return argo.Forever
}
