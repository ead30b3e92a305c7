package ghapp

import (
	"context"
	"errors"
	"net/http"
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
}

// Missed lists, oldest first, the webhooks since a time that no attempt has delivered, and that another might.
func (a *App) Missed(ctx context.Context, since time.Time) ([]Delivery, error) {
	attempts, err := a.attempts(ctx, since)
	if err != nil {
		return nil, github.Failed("list the App's webhook deliveries", err)
	}
	settled := map[string]bool{}
	for _, attempt := range attempts {
		status := attempt.GetStatusCode()
		delivered := status/100 == 2
		hopeless := status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge
		if delivered || hopeless {
			settled[attempt.GetGUID()] = true
		}
	}
	var missed []Delivery
	for i := len(attempts) - 1; i >= 0; i-- {
		if attempt := attempts[i]; !settled[attempt.GetGUID()] {
			settled[attempt.GetGUID()] = true
			missed = append(missed, Delivery{attempt.GetID(), attempt.GetGUID(), attempt.GetEvent(), attempt.GetAction()})
		}
	}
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
