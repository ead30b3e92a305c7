package queue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/server/database"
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
		q.intake.pending = nil
		q.intake.committing = len(group) > 0
		q.intake.mu.Unlock()
		if len(group) == 0 {
			return
		}
		err := q.commit(ctx, group)
		for _, s := range group {
			if err != nil {
				s.receipt = Receipt{}
				s.err = err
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
	return q.changeAtOnce(ctx, func(c *change) error { return c.admit(ctx, group) })
}

// Delivered reports whether an event with this Delivery is stored.
func (q *Queue) Delivered(ctx context.Context, delivery string) (bool, error) {
	var job int64
	return database.Row(ctx, q.db, []any{&job}, `SELECT job_id FROM syncmend_delivery WHERE id = $1 AND expires_at > $2`,
		digest(delivery), time.Now().UnixMilli())
}

func (e Event) mergeKey() string { return digest(e.Kind + "\x00" + e.Key) }

// digest gives a sender's text a fixed size that any index can hold.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
