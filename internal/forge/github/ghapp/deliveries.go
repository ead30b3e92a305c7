package ghapp

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge/github"
)

// maxDeliveryPages bounds one look back, at 50,000 deliveries.
const maxDeliveryPages = 500

// ErrTooOld means that GitHub no longer sends a delivery again.
var ErrTooOld = errors.New("the delivery is too old")

// Delivery is a webhook that GitHub tried to send.
type Delivery struct {
	ID int64
	// GUID is the same for all attempts.
	GUID          string
	Event, Action string
	// Sent is when GitHub first tried, and Redeliveries how often it has tried since.
	Sent         time.Time
	Redeliveries int
	// Status is the answer to the last attempt, or 0 if there was none.
	Status int
}

// Missed lists, oldest first, the webhooks first sent since a time that no attempt has delivered, and that another
// might.
func (a *App) Missed(ctx context.Context, since time.Time) ([]Delivery, error) {
	attempts, err := a.attempts(ctx, since)
	if err != nil {
		return nil, github.Failed("list the App's webhook deliveries", err)
	}
	settled, redeliveries, lastStatus := map[string]bool{}, map[string]int{}, map[string]int{}
	var missed []Delivery
	for _, attempt := range attempts {
		guid, status := attempt.GetGUID(), attempt.GetStatusCode()
		if redeliveries[guid] == 0 {
			lastStatus[guid] = status
		}
		delivered := status/100 == 2
		hopeless := status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge
		switch {
		case delivered, hopeless:
			settled[guid] = true
		case attempt.GetRedelivery():
			redeliveries[guid]++
		case !settled[guid]:
			settled[guid] = true
			missed = append(missed, Delivery{
				ID: attempt.GetID(), GUID: guid, Event: attempt.GetEvent(), Action: attempt.GetAction(),
				Sent: attempt.GetDeliveredAt().Time, Redeliveries: redeliveries[guid], Status: lastStatus[guid],
			})
		}
	}
	slices.Reverse(missed)
	return missed, nil
}

// attempts returns the newest first, as GitHub does.
func (a *App) attempts(ctx context.Context, since time.Time) ([]*gogithub.HookDelivery, error) {
	var attempts []*gogithub.HookDelivery
	cursor := &gogithub.ListCursorOptions{PerPage: pageSize}
	for range maxDeliveryPages {
		page, response, err := a.api.Apps.ListHookDeliveries(ctx, cursor)
		if err != nil {
			return nil, err
		}
		for _, attempt := range page {
			if attempt.GetDeliveredAt().Before(since) {
				return attempts, nil
			}
			attempts = append(attempts, attempt)
		}
		if cursor.Cursor = response.Cursor; cursor.Cursor == "" {
			break
		}
	}
	return attempts, nil
}

// Redeliver asks GitHub to send a webhook again.
func (a *App) Redeliver(ctx context.Context, delivery Delivery) error {
	_, _, err := a.api.Apps.RedeliverHookDelivery(ctx, delivery.ID)
	if _, accepted := errors.AsType[*gogithub.AcceptedError](err); accepted || err == nil {
		return nil
	}
	err = github.Failed("have the delivery "+delivery.GUID+" sent again", err)
	return github.Meaning(err, ErrTooOld, http.StatusBadRequest, http.StatusUnprocessableEntity)
}
