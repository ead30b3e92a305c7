package queue

import (
	"context"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/server/database"
)

// newestWaiting is the job that takes the events with the merge key $1.
const newestWaiting = `(SELECT max(id) FROM syncmend_job WHERE merge_key = $1 AND state = 'waiting')`

// admission stores a group of submissions. It reads what it needs first and then only sends, so that the number of
// round trips, during which all other writers wait, doesn't grow with the number of events.
type admission struct {
	*change
	depth int
	// seen holds the digests of stored deliveries, and waiting the merge keys of waiting jobs.
	seen    map[string]bool
	waiting map[string]waitingJob
	// unticketed are the merge keys of the jobs that are new, or are due sooner than they were.
	unticketed []string
}

type waitingJob struct{ runs, due int64 }

func (c *change) admit(ctx context.Context, group []*submission) error {
	a := &admission{change: c, seen: map[string]bool{}, waiting: map[string]waitingJob{}}
	if err := a.read(ctx, group); err != nil {
		return err
	}
	for _, s := range group {
		if a.depth >= c.queue.MaxWaiting && slices.ContainsFunc(s.events, func(e Event) bool { return e.Withdraw == "" }) {
			s.err = ErrFull
			continue
		}
		for _, event := range s.events {
			if err := a.take(ctx, event, &s.receipt); err != nil {
				return err
			}
		}
		a.depth += s.receipt.Queued - s.receipt.Withdrawn
	}
	return a.issueTickets(ctx)
}

func (a *admission) read(ctx context.Context, group []*submission) error {
	var deliveries, keys []string
	for _, s := range group {
		for _, event := range s.events {
			deliveries, keys = append(deliveries, digest(event.Delivery)), append(keys, event.mergeKey())
		}
	}
	const countWaiting = `SELECT count(*) FROM syncmend_job WHERE state = 'waiting'`
	if _, err := database.Row(ctx, a, []any{&a.depth}, countWaiting); err != nil {
		return err
	}
	err := a.QueryIn(ctx, func(row database.Scanner) error {
		var id string
		var expires int64
		err := row.Scan(&id, &expires)
		a.seen[id] = expires > a.now.UnixMilli()
		return err
	}, `SELECT id, expires_at FROM syncmend_delivery WHERE id IN ($1)`, deliveries)
	if err != nil {
		return err
	}
	return a.QueryIn(ctx, func(row database.Scanner) error {
		var key string
		var job waitingJob
		err := row.Scan(&key, &job.runs, &job.due)
		a.waiting[key] = job
		return err
	}, `SELECT merge_key, runs, due_at FROM syncmend_job WHERE merge_key IN ($1) AND state = 'waiting' ORDER BY id`, keys)
}

func (a *admission) take(ctx context.Context, event Event, receipt *Receipt) (err error) {
	key, delivery := event.mergeKey(), digest(event.Delivery)
	switch _, waits := a.waiting[key]; {
	case event.Withdraw != "" && waits:
		return a.withdraw(ctx, key, event.Withdraw, receipt)
	case event.Withdraw != "":
		return nil
	case a.seen[delivery]:
		receipt.Duplicates++
		return nil
	case waits:
		receipt.Merged++
		err = a.merge(ctx, key, event)
	default:
		receipt.Queued++
		err = a.insert(ctx, key, event)
	}
	if err != nil || event.Delivery == "" {
		return err
	}
	a.seen[delivery] = true
	return a.Send(ctx, `INSERT INTO syncmend_delivery (id, job_id, expires_at) VALUES ($2, `+newestWaiting+`, $3)
		ON CONFLICT (id) DO UPDATE SET job_id = excluded.job_id, expires_at = excluded.expires_at`,
		key, delivery, a.now.Add(event.Remember).UnixMilli())
}

// merge restores the job's attempts, since the new event is owed as many as any other.
func (a *admission) merge(ctx context.Context, key string, event Event) error {
	err := a.Send(ctx, `UPDATE syncmend_job SET payload = $2, events = events + 1, attempts = 0, updated_at = $3
		WHERE id = `+newestWaiting,
		key, database.Text(string(event.Payload)), a.now.UnixMilli())
	// An urgent event cuts a first delay short, but not the backoff after a failure.
	if job := a.waiting[key]; err != nil || job.runs > 0 || job.due <= a.now.Add(event.Delay).UnixMilli() {
		return err
	}
	due, expires := a.schedule(key, event)
	return a.Send(ctx, `UPDATE syncmend_job SET due_at = $2, expires_at = $3 WHERE id = `+newestWaiting, key, due, expires)
}

func (a *admission) insert(ctx context.Context, key string, event Event) error {
	due, expires := a.schedule(key, event)
	return a.Send(ctx, `INSERT INTO syncmend_job
		(kind, merge_key, lane, repo, subject, payload, background, state, created_at, updated_at, due_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 'waiting', $8, $8, $9, $10)`,
		event.Kind, key, event.Lane, storable(event.Repo, maxLabel), storable(event.Subject, maxLabel),
		database.Text(string(event.Payload)), event.Background, a.now.UnixMilli(), due, expires)
}

func (a *admission) schedule(key string, event Event) (due, expires int64) {
	job := Job{State: Waiting, Due: a.now.Add(event.Delay)}
	a.waiting[key] = waitingJob{due: job.Due.UnixMilli()}
	a.unticketed = append(a.unticketed, key)
	return job.Due.UnixMilli(), a.expiry(job).UnixMilli()
}

// withdraw also forgets the job's deliveries, so that an alert that flaps back is not taken for a repeat.
func (a *admission) withdraw(ctx context.Context, key, reason string, receipt *Receipt) error {
	receipt.Withdrawn++
	delete(a.waiting, key)
	err := a.Query(ctx, func(row database.Scanner) error {
		var id string
		err := row.Scan(&id)
		delete(a.seen, id)
		return err
	}, `DELETE FROM syncmend_delivery WHERE job_id IN
		(SELECT id FROM syncmend_job WHERE merge_key = $1 AND state = 'waiting') RETURNING id`, key)
	if err != nil {
		return err
	}
	return a.Send(ctx, `UPDATE syncmend_job SET state = 'done', outcome = $2, reason = $3, updated_at = $4, expires_at = $5
		WHERE merge_key = $1 AND state = 'waiting'`,
		key, Withdrawn, reason, a.now.UnixMilli(), a.expiry(Job{State: Done}).UnixMilli())
}

func (a *admission) issueTickets(ctx context.Context) error {
	if len(a.unticketed) == 0 {
		return nil
	}
	return a.QueryIn(ctx, func(row database.Scanner) error {
		var job Job
		var due int64
		err := row.Scan(&job.ID, &job.Background, &due)
		job.Due = time.UnixMilli(due)
		a.issueTicket(job)
		return err
	}, `SELECT id, background, due_at FROM syncmend_job WHERE merge_key IN ($1) AND state = 'waiting' ORDER BY id`,
		a.unticketed)
}
