package queue

import (
	"context"
	"errors"
	"time"
)

// The most rows that one sweep touches. What is left waits for the next.
const (
	maxReoffered = 64
	maxPruned    = 10_000
)

var errInterrupted = errors.New("the server stopped or crashed while the job ran")

func (q *Queue) keepSweeping(ctx context.Context) {
	ticker := time.NewTicker(q.RescueAfter / 4)
	defer ticker.Stop()
	for {
		if err := q.sweep(ctx); err != nil && ctx.Err() == nil {
			q.Logger.Error("can't sweep the queue", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// sweep deals with all that has expired. Every replica does it, so that a rescue waits for no leader election.
func (q *Queue) sweep(ctx context.Context) error {
	var rescued []Job
	err := q.change(ctx, func(c *change) (err error) {
		if rescued, err = c.rescue(ctx); err != nil {
			return err
		}
		if err := c.reoffer(ctx); err != nil {
			return err
		}
		return c.prune(ctx)
	})
	if err != nil {
		return err
	}
	for _, job := range rescued {
		q.Observe(job, 0)
	}
	return nil
}

func (c *change) rescue(ctx context.Context) ([]Job, error) {
	jobs, err := selectJobs(ctx, c, `WHERE state = 'running' AND expires_at < $1`, c.now.UnixMilli())
	for i := 0; i < len(jobs) && err == nil; i++ {
		jobs[i], err = c.end(ctx, jobs[i], Result{}, errInterrupted)
	}
	return jobs, err
}

// reoffer issues new tickets for overdue jobs, in case a crash took the old ones.
func (c *change) reoffer(ctx context.Context) error {
	jobs, err := selectJobs(ctx, c, `WHERE state = 'waiting' AND expires_at < $1 AND `+laneIsFree+`
		ORDER BY expires_at LIMIT $2`,
		c.now.UnixMilli(), maxReoffered)
	for i := 0; i < len(jobs) && err == nil; i++ {
		err = c.save(ctx, jobs[i])
	}
	return err
}

func (c *change) prune(ctx context.Context) error {
	_, err := c.Exec(ctx, `DELETE FROM syncmend_job WHERE id IN
		(SELECT id FROM syncmend_job WHERE state IN ('done', 'failed') AND expires_at < $1 LIMIT $2)`,
		c.now.UnixMilli(), maxPruned)
	if err != nil {
		return err
	}
	_, err = c.Exec(ctx, `DELETE FROM syncmend_delivery WHERE id IN
		(SELECT id FROM syncmend_delivery WHERE expires_at < $1 LIMIT $2)`, c.now.UnixMilli(), maxPruned)
	return err
}
