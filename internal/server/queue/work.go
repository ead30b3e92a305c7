package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/server/database"
)

const (
	maxRetryDelay = 30 * time.Minute
	// recordTimeout bounds the write that ends a run, which must happen even when the run was cancelled.
	recordTimeout = 15 * time.Second
	// clockSlack lets a ticket count that another machine's clock released a little early.
	clockSlack = 250 * time.Millisecond
)

var errLeaseLost = errors.New("the job's heartbeat didn't reach the database")

// Handler does one job. It may be called again for the same job, so it must be safe to repeat.
// An error is retried with backoff, unless it is a *Permanent.
type Handler func(ctx context.Context, job Job) (Result, error)

// Result says how a run ended.
type Result struct {
	// Outcome is a stable word for programs, and Reason a sentence for people.
	Outcome, Reason string
	// Repo replaces the job's, unless empty.
	Repo string
	// Again, if set, means that the job isn't finished, and costs it no attempt.
	Again *Again
}

// Again says when and in which lane a job goes on.
type Again struct {
	After time.Duration
	Lane  string
}

// Permanent is an error that no retry would cure.
type Permanent struct{ Err error }

func (p *Permanent) Error() string { return p.Err.Error() }
func (p *Permanent) Unwrap() error { return p.Err }

// runTicket runs the job that a ticket names, if it is due and its lane is free.
func (q *Queue) runTicket(ctx context.Context, id int64) error {
	job, claimed, err := q.claim(ctx, id)
	if !claimed || err != nil {
		return err
	}
	began := time.Now()
	result, failure := q.runWithHeartbeat(ctx, job)
	stopping := ctx.Err() != nil

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	var current bool
	err = q.change(ctx, func(c *change) (err error) {
		if current, err = c.renew(ctx, job); !current || err != nil {
			return err
		}
		if failure != nil && stopping {
			result, failure = Result{Reason: "interrupted by a shutdown", Again: &Again{Lane: job.Lane}}, nil
		}
		job, err = c.end(ctx, job, result, failure)
		return err
	})
	if current && err == nil {
		q.Observe(job, time.Since(began))
	}
	return err
}

func (q *Queue) claim(ctx context.Context, id int64) (job Job, claimed bool, err error) {
	err = q.change(ctx, func(c *change) error {
		jobs, err := selectJobs(ctx, c, `WHERE id = $1 AND state = 'waiting' AND due_at <= $2 AND `+laneIsFree,
			id, c.now.Add(clockSlack).UnixMilli())
		if len(jobs) == 0 || err != nil {
			return err
		}
		job, claimed = jobs[0], true
		job.State = Running
		job.Attempts++ // counted before the run, so that a job that kills the process still comes to an end
		job.runs++
		if job.duplicates, err = c.duplicatesOf(ctx, job); err != nil {
			return err
		}
		return c.save(ctx, job)
	})
	return job, claimed, err
}

const laneIsFree = `lane NOT IN (SELECT lane FROM syncmend_job WHERE state = 'running' AND lane <> '')`

func (q *Queue) runWithHeartbeat(ctx context.Context, job Job) (result Result, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	var heartbeat sync.WaitGroup
	heartbeat.Go(func() { stop(q.beat(ctx, job)) })
	defer heartbeat.Wait()
	defer stop(nil)

	limited, cancel := context.WithTimeoutCause(ctx, q.JobTimeout,
		fmt.Errorf("the job passed its time limit of %s", q.JobTimeout))
	defer cancel()
	defer func() {
		if value := recover(); value != nil {
			q.Logger.Error("job panicked", "job", job.ID, "stack", string(debug.Stack()))
			err = fmt.Errorf("the job crashed: %v", value)
		} else if err != nil && limited.Err() != nil {
			err = context.Cause(limited)
		}
	}()
	return q.Handler(limited, job)
}

// beat renews the job's lease until ctx ends. It gives up when the lease runs out, since another worker may then take
// the lane.
func (q *Queue) beat(ctx context.Context, job Job) error {
	ticker := time.NewTicker(q.RescueAfter / 4)
	defer ticker.Stop()
	for deadline := time.Now().Add(q.RescueAfter); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		next, current := time.Now().Add(q.RescueAfter), false
		limited, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
		err := q.change(limited, func(c *change) (err error) {
			current, err = c.renew(limited, job)
			return err
		})
		cancel()
		switch {
		case err == nil && current:
			deadline = next
		case err == nil, time.Now().After(deadline):
			return errLeaseLost
		}
	}
}

// renew extends the lease, and reports whether this run still holds it.
func (c *change) renew(ctx context.Context, job Job) (bool, error) {
	changed, err := c.Exec(ctx, `UPDATE syncmend_job SET expires_at = $3
		WHERE id = $1 AND runs = $2 AND state = 'running'`,
		job.ID, job.runs, c.expiry(job).UnixMilli())
	return changed > 0, err
}

// end records the end of a run, and passes its lane on.
func (c *change) end(ctx context.Context, job Job, result Result, failure error) (Job, error) {
	lane := job.Lane
	job.Repo = cmp.Or(result.Repo, job.Repo)
	job.Outcome = result.Outcome
	job.Reason = result.Reason
	_, permanent := errors.AsType[*Permanent](failure)
	switch {
	case permanent:
		job.State = Failed
		job.Outcome = Errored
		job.Reason = failure.Error()
	case failure != nil && job.Attempts >= c.queue.MaxAttempts:
		job.State = Failed
		job.Outcome = Errored
		job.Reason = fmt.Sprintf("gave up after %d attempts: %v", job.Attempts, failure)
	case failure != nil:
		job.State = Waiting
		job.Outcome = Retrying
		job.Reason = failure.Error()
		job.Due = c.now.Add(c.queue.backoff(job.Attempts))
	case result.Again != nil:
		job.State = Waiting
		job.Lane = result.Again.Lane
		job.Due = c.now.Add(result.Again.After)
		job.Attempts--
	default:
		job.State = Done
		if err := c.finishDuplicates(ctx, job); err != nil {
			return job, err
		}
	}
	if err := c.save(ctx, job); err != nil {
		return job, err
	}
	return job, c.offerNext(ctx, lane)
}

// offerNext issues a ticket for the lane's next job, whose own may have been spent while the lane was busy.
func (c *change) offerNext(ctx context.Context, lane string) error {
	if lane == "" {
		return nil
	}
	var next Job
	found, err := database.Row(ctx, c, []any{&next.ID, &next.Background}, `SELECT id, background FROM syncmend_job
		WHERE state = 'waiting' AND lane = $1 AND due_at <= $2 ORDER BY background, due_at LIMIT 1`, lane, c.now.UnixMilli())
	if found {
		c.issueTicket(next)
	}
	return err
}

// backoff is spread a little, so that jobs that failed together don't return together.
func (q *Queue) backoff(attempts int) time.Duration {
	delay := q.RetryDelay
	for range attempts - 1 {
		delay = min(3*delay, maxRetryDelay)
	}
	return delay + rand.N(delay/5+1)
}
