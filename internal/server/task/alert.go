package task

import (
	"fmt"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/server/queue"
)

// repeatWindow is how long an alert's repeats are dropped. A later one is diagnosed afresh, since the repo may have
// changed.
const repeatWindow = time.Hour

// ForAlert asks for a diagnosis once the app has been stuck for the grace period, or calls it off if the app recovered.
// The sender may name the repo.
func ForAlert(alert evidence.Alert, repo string, grace time.Duration, now time.Time) queue.Event {
	e := alert.Evidence
	event := queue.Event{
		Kind:     Alert,
		Repo:     repo,
		Subject:  AppSubject(e),
		Delivery: repo + " " + alert.Key,
		Remember: repeatWindow,
	}
	// One of Alertmanager's alerts may resolve while another for the same app still fires. Argo CD speaks for the whole
	// app.
	event.Key = event.Delivery
	if !strings.HasPrefix(alert.Key, "alert:") {
		event.Key = strings.Join([]string{repo, e.Repo, e.AppNamespace, event.Subject}, " ")
	}
	if alert.Resolved {
		event.Withdraw = "the alert ended before it was diagnosed"
		return event
	}
	event.Payload = Payload{Repo: Repo{Name: repo}, Evidence: []model.Evidence{e}}.encode()
	switch {
	case e.RetriesSpent && !e.Stale: // no ordinary deploy
	case alert.Since.IsZero():
		event.Delay = grace
	default:
		event.Delay = min(max(alert.Since.Add(grace).Sub(now), 0), grace)
	}
	return event
}

// ForRecovery asks to tell a repo's pull requests that an app is Synced and Healthy. A repeat counts again once one of
// them is merged.
func ForRecovery(alert evidence.Alert, repo Repo, merged bool) queue.Event {
	event := ForRepo(Follow, AppSubject(alert.Evidence), Payload{Repo: repo, Evidence: []model.Evidence{alert.Evidence}})
	event.Delivery = fmt.Sprint(Follow, repo.ID, merged, alert.Key)
	event.Remember = repeatWindow
	return event
}
