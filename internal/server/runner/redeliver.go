package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
	"github.com/syncmend/syncmend/internal/server/webhook"
	"github.com/syncmend/syncmend/internal/text"
)

const (
	// deliveryLag allows for deliveries that GitHub lists late, and for its clock.
	deliveryLag = 10 * time.Minute
	// maxRedeliveries is how often one delivery is asked for.
	maxRedeliveries = 3
	// maxPerPass spends 500 of the 900 points that GitHub allows in a minute.
	maxPerPass = 100
)

// redeliver has GitHub send again what it failed to deliver since the last look. GitHub never does so unasked.
func (r *Runner) redeliver(ctx context.Context) (queue.Result, error) {
	reached := time.Now()
	since, err := database.Mark(ctx, r.DB, task.Redeliver)
	if err != nil {
		return queue.Result{}, err
	}
	if oldest := reached.Add(-webhook.RedeliveryWindow); since.Before(oldest) {
		since = oldest
	}
	owed, err := r.owedDeliveries(ctx, since.Add(-deliveryLag))
	if err != nil {
		return queue.Result{}, err
	}
	if len(owed) > 0 {
		reached = owed[0].Sent // the next pass must see the whole log of each, to count its tries
	}
	// Those that were never asked for come first, so that some that keep failing can't hold them up.
	slices.SortStableFunc(owed, func(a, b ghapp.Delivery) int { return a.Redeliveries - b.Redeliveries })
	asked := owed[:min(len(owed), maxPerPass)]
	for _, delivery := range asked {
		// GitHub refuses a delivery that is too old, which must not hold up the others.
		if err := r.App.Redeliver(ctx, delivery); err != nil && !errors.Is(err, ghapp.ErrTooOld) {
			return queue.Result{}, err
		}
	}
	reason := fmt.Sprintf("Asked again for %s.", text.Count(len(asked), "webhook"))
	if left := len(owed) - len(asked); left > 0 {
		reason += fmt.Sprintf(" %d more wait for the next pass.", left)
	}
	return queue.Result{Outcome: finished, Reason: reason},
		r.DB.Write(ctx, func(tx database.Tx) error { return database.SetMark(ctx, tx, task.Redeliver, reached) })
}

// owedDeliveries lists, oldest first, those that could lead to a job and have tries left. It warns of those that fail
// again.
func (r *Runner) owedDeliveries(ctx context.Context, since time.Time) ([]ghapp.Delivery, error) {
	missed, err := r.App.Missed(ctx, since)
	if err != nil {
		return nil, err
	}
	var owed []ghapp.Delivery
	var failedAgain, givenUp, status int
	for _, delivery := range missed {
		if !webhook.Wanted(delivery.Event, delivery.Action) {
			continue
		}
		stored, err := r.Queue.Delivered(ctx, webhook.Delivery(delivery.GUID))
		if err != nil {
			return nil, err
		}
		if stored {
			continue
		}
		if delivery.Redeliveries > 0 {
			failedAgain++
			status = delivery.Status
		}
		if delivery.Redeliveries < maxRedeliveries {
			owed = append(owed, delivery)
		} else {
			givenUp++
		}
	}
	if failedAgain > 0 {
		r.Logger.Warn("GitHub's webhooks keep failing; check the App's webhook URL, and after a 401 its secret",
			"deliveries", failedAgain, "given_up", givenUp, "status", status)
	}
	return owed, nil
}
