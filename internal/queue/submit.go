package queue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/database"
)

// commitTimeout keeps the reply to a webhook inside the 10 seconds that GitHub waits.
const commitTimeout = 8 * time.Second

// ErrFull is returned by Submit while Options.MaxWaiting jobs wait.
var ErrFull = errors.New("the queue is full")

// Event asks for a job. Kind, Lane, Repo, Subject, Payload and Background are as in Job.
type Event struct {
	Kind          string
	Lane          string
	Repo, Subject string
	Payload       json.RawMessage
	Background    bool

	// Key merges the event into a waiting job of the same kind and key, whose payload it replaces.
	// A job that is already running may have missed the news, so it takes no more events.
	Key string
	// Delivery identifies the event: another with the same one is dropped, for as long as Remember says.
	Delivery string
	Remember time.Duration
	// Delay is how long the job waits before it first runs.
	Delay time.Duration
	// Withdraw, unless empty, turns the event into a reason to call off the waiting job with its kind and Key.
	Withdraw string
}

// Receipt counts what became of the events of one Submit.
type Receipt struct {
	Queued     int `json:"queued"`
	Merged     int `json:"merged"`
	Duplicates int `json:"duplicates"`
	Withdrawn  int `json:"withdrawn"`
}

// intake gathers the calls of Submit that arrive during a commit, so that the next commit stores them all.
type intake struct {
	mu         sync.Mutex
	pending    []*submission
	committing bool
}

type submission struct {
	events  []Event
	receipt Receipt
	err     error
	stored  chan struct{}
}

// Submit stores all of the events or none, and returns once they are on disk.
func (q *Queue) Submit(ctx context.Context, events ...Event) (Receipt, error) {
	s := &submission{events: events, stored: make(chan struct{})}
	q.intake.mu.Lock()
	q.intake.pending = append(q.intake.pending, s)
	if !q.intake.committing {
		q.intake.committing = true
		go q.commitPending(context.WithoutCancel(ctx))
	}
	q.intake.mu.Unlock()
	select {
	case <-s.stored:
		return s.receipt, s.err
	case <-ctx.Done():
		return Receipt{}, ctx.Err()
	}
}

// commitPending ends as soon as nothing is pending.
func (q *Queue) commitPending(ctx context.Context) {
	for {
		q.intake.mu.Lock()
		group := q.intake.pending
		q.intake.pending, q.intake.committing = nil, len(group) > 0
		q.intake.mu.Unlock()
		if len(group) == 0 {
			return
		}
		err := q.commit(ctx, group)
		for _, s := range group {
			if err != nil {
				s.receipt, s.err = Receipt{}, err
			}
			close(s.stored)
		}
	}
}

func (q *Queue) commit(ctx context.Context, group []*submission) error {
	// A post of thousands of alerts is no webhook of GitHub's, and gets the time that it needs.
	timeout := commitTimeout
	for _, s := range group {
		timeout += time.Duration(len(s.events)) * 5 * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return q.change(ctx, func(c *change) error {
		var waiting int
		if _, err := database.Row(ctx, c, []any{&waiting}, `SELECT count(*) FROM syncmend_job WHERE state = 'waiting'`); err != nil {
			return err
		}
		for _, s := range group {
			if waiting >= q.MaxWaiting && asksForWork(s.events) {
				s.err = ErrFull
				continue
			}
			for _, event := range s.events {
				if err := c.take(ctx, event, &s.receipt); err != nil {
					return err
				}
			}
			waiting += s.receipt.Queued - s.receipt.Withdrawn
		}
		return nil
	})
}

func asksForWork(events []Event) bool {
	for _, event := range events {
		if event.Withdraw == "" {
			return true
		}
	}
	return false
}

func (c *change) take(ctx context.Context, event Event, receipt *Receipt) error {
	if event.Withdraw != "" {
		return c.withdraw(ctx, event, receipt)
	}
	if event.Delivery != "" {
		seen, err := delivered(ctx, c, event.Delivery, c.now)
		if seen || err != nil {
			receipt.Duplicates++
			return err
		}
	}
	id, merged, err := c.merge(ctx, event)
	switch {
	case err != nil:
		return err
	case merged:
		receipt.Merged++
	default:
		receipt.Queued++
		id, err = c.insert(ctx, event)
	}
	if err != nil || event.Delivery == "" {
		return err
	}
	_, err = c.Exec(ctx, `INSERT INTO syncmend_delivery (id, job_id, expires_at) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET job_id = excluded.job_id, expires_at = excluded.expires_at`,
		digest(event.Delivery), id, c.now.Add(event.Remember).UnixMilli())
	return err
}

// merge restores the job's attempts, since the new event is owed as many as any other.
func (c *change) merge(ctx context.Context, event Event) (id int64, merged bool, err error) {
	var runs, due int64
	merged, err = database.Row(ctx, c, []any{&id, &runs, &due}, `UPDATE syncmend_job
		SET payload = $2, events = events + 1, attempts = 0, updated_at = $3
		WHERE id = (SELECT max(id) FROM syncmend_job WHERE merge_key = $1 AND state = 'waiting') RETURNING id, runs, due_at`,
		event.mergeKey(), database.Text(string(event.Payload)), c.now.UnixMilli())
	job := Job{ID: id, State: Waiting, Background: event.Background, Due: c.now.Add(event.Delay)}
	if !merged || err != nil || runs > 0 || due <= job.Due.UnixMilli() {
		return id, merged, err
	}
	// An urgent event cuts a first delay short, but not the backoff after a failure.
	c.issueTicket(job)
	_, err = c.Exec(ctx, `UPDATE syncmend_job SET due_at = $2, expires_at = $3 WHERE id = $1`,
		id, job.Due.UnixMilli(), c.expiry(job).UnixMilli())
	return id, true, err
}

func (c *change) insert(ctx context.Context, event Event) (int64, error) {
	job := Job{State: Waiting, Background: event.Background, Due: c.now.Add(event.Delay)}
	_, err := database.Row(ctx, c, []any{&job.ID}, `INSERT INTO syncmend_job
		(kind, merge_key, lane, repo, subject, payload, background, state, created_at, updated_at, due_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 'waiting', $8, $8, $9, $10) RETURNING id`,
		event.Kind, event.mergeKey(), event.Lane, clip(event.Repo, maxLabel), clip(event.Subject, maxLabel),
		database.Text(string(event.Payload)), event.Background, c.now.UnixMilli(), job.Due.UnixMilli(), c.expiry(job).UnixMilli())
	c.issueTicket(job)
	return job.ID, err
}

// withdraw also forgets the job's deliveries, so that an alert that flaps back is not taken for a repeat.
func (c *change) withdraw(ctx context.Context, event Event, receipt *Receipt) error {
	jobs, err := selectJobs(ctx, c, `WHERE state = 'waiting' AND merge_key = $1`, event.mergeKey())
	if err != nil {
		return err
	}
	for _, job := range jobs {
		job.State, job.Outcome, job.Reason = Done, Withdrawn, event.Withdraw
		if err := c.save(ctx, job); err != nil {
			return err
		}
		if _, err := c.Exec(ctx, `DELETE FROM syncmend_delivery WHERE job_id = $1`, job.ID); err != nil {
			return err
		}
	}
	receipt.Withdrawn += len(jobs)
	return nil
}

// Delivered reports whether an event with this Delivery is stored.
func (q *Queue) Delivered(ctx context.Context, delivery string) (bool, error) {
	return delivered(ctx, q.db, delivery, time.Now())
}

func delivered(ctx context.Context, from database.Querier, delivery string, now time.Time) (bool, error) {
	var job int64
	return database.Row(ctx, from, []any{&job}, `SELECT job_id FROM syncmend_delivery WHERE id = $1 AND expires_at > $2`,
		digest(delivery), now.UnixMilli())
}

func (e Event) mergeKey() string { return digest(e.Kind + "\x00" + e.Key) }

// digest gives a sender's text a fixed size that any index can hold.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
