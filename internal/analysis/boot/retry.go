package boot

import (
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// DefaultRetry is what automated sync does with no retry block.
func DefaultRetry() argo.Retry {
	return argo.Retry{Limit: 5, Duration: 5 * time.Second, Factor: 2, MaxDuration: 3 * time.Minute}
}

// Window is the time from the first failure to the last retry. Wait n is duration * factor^n with n from 1, up to
// maxDuration (NextRetryAt in pkg/apis/application/v1alpha1/types.go of Argo CD 3.5.1).
func Window(retry argo.Retry) time.Duration {
	if retry.Limit < 0 {
		return model.Forever
	}
	const longEnough = 365 * 24 * time.Hour
	total, wait := 0.0, float64(retry.Duration)
	for n := range retry.Limit {
		next := wait * float64(retry.Factor)
		if retry.MaxDuration > 0 {
			next = min(next, float64(retry.MaxDuration))
		}
		if next == wait || next <= 0 || total > float64(longEnough) {
			total += max(next, 0) * float64(retry.Limit-n)
			break
		}
		total, wait = total+next, next
	}
	if total > float64(longEnough) {
		return model.Forever
	}
	return time.Duration(total)
}

// RetryOf is the policy that an app's operations get. A RollingSync step starts them whatever the app says.
func RetryOf(app *model.App, version argo.Version, rolling bool) argo.Retry {
	switch {
	case app.Retry != nil:
		return *app.Retry
	case rolling && !version.Before(3, 1), !rolling && app.Automated:
		return DefaultRetry()
	}
	return argo.Retry{}
}

func (p *play) retryOf(app *model.App) argo.Retry {
	return RetryOf(app, p.graph.World.Argo.Version, p.rolls(app.Set))
}

// windowAfter is how long an app lasts if its first attempt fails only after a delay.
func (p *play) windowAfter(delay time.Duration, app *model.App) time.Duration {
	if window := Window(p.retryOf(app)); window < model.Forever-delay {
		return delay + window
	}
	return model.Forever
}
