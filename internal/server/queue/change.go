package queue

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/text"
)

const (
	backgroundQueue = "background"
	// maxLabel is the most bytes kept of a job's repo or subject, and maxReason of its reason.
	maxLabel  = 300
	maxReason = 2000
	// ticketsAtOnce keeps one insert under SQLite's limit on parameters.
	ticketsAtOnce = 500
)

// ticket is the only kind of River job.
type ticket struct {
	Job int64 `json:"job"`
}

func (ticket) Kind() string { return "syncmend_ticket" }

// change is one transaction, with the tickets that commit along with it.
type change struct {
	database.Tx
	queue   *Queue
	now     time.Time
	tickets []river.InsertManyParams
}

// change lines up with the other changes first, so that a delivery finds at most one of them ahead of it.
func (q *Queue) change(ctx context.Context, do func(*change) error) error {
	select {
	case q.unhurried <- struct{}{}:
		defer func() { <-q.unhurried }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return q.changeAtOnce(ctx, do)
}

func (q *Queue) changeAtOnce(ctx context.Context, do func(*change) error) error {
	return q.db.Write(ctx, func(tx database.Tx) error {
		c := &change{Tx: tx, queue: q, now: time.Now()}
		if err := do(c); err != nil {
			return err
		}
		for tickets := range slices.Chunk(c.tickets, ticketsAtOnce) {
			if err := q.river.InsertIn(ctx, tx, tickets); err != nil {
				return err
			}
		}
		return nil
	})
}

// save writes what a job's life can alter, and issues a ticket if it waits.
func (c *change) save(ctx context.Context, job Job) error {
	if job.State == Waiting {
		c.issueTicket(job)
	}
	return c.Send(ctx, `UPDATE syncmend_job SET state = $2, lane = $3, repo = $4, outcome = $5, reason = $6, attempts = $7,
		runs = $8, updated_at = $9, due_at = $10, expires_at = $11 WHERE id = $1`,
		job.ID, string(job.State), job.Lane, storable(job.Repo, maxLabel), job.Outcome,
		storable(job.Reason, maxReason), job.Attempts,
		job.runs, c.now.UnixMilli(), job.Due.UnixMilli(), c.expiry(job).UnixMilli())
}

func (c *change) issueTicket(job Job) {
	opts := &river.InsertOpts{MaxAttempts: 1} // the sweep replaces a ticket that fails
	if job.Background {
		opts.Queue = backgroundQueue
	}
	if job.Due.After(c.now) {
		opts.ScheduledAt = job.Due
	}
	c.tickets = append(c.tickets, river.InsertManyParams{Args: ticket{job.ID}, InsertOpts: opts})
}

// expiry is when the sweep must look at the job if nothing else has changed it.
func (c *change) expiry(job Job) time.Time {
	switch {
	case job.State == Done || job.State == Failed:
		return c.now.Add(c.queue.Retention)
	case job.State == Waiting && job.Due.After(c.now):
		return job.Due.Add(c.queue.RescueAfter)
	default:
		return c.now.Add(c.queue.RescueAfter)
	}
}

// storable shortens a text, and makes it one that the database takes.
func storable(value string, limit int) string { return database.Text(text.Shorten(value, limit)) }
