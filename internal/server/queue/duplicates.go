package queue

import (
	"context"
	"fmt"

	"github.com/syncmend/syncmend/internal/server/database"
)

// maxDuplicates is the most that one run finishes besides its own job.
const maxDuplicates = 200

// duplicate is a job that was already due, with the same lane, kind and payload, when another began to run. That run
// does its work too. Duplicates come from events with different keys, such as two alert rules that fire for one app.
type duplicate struct{ id, events int64 }

func (c *change) duplicatesOf(ctx context.Context, job Job) (duplicates []duplicate, err error) {
	if job.Lane == "" {
		return nil, nil
	}
	err = c.Query(ctx, func(row database.Scanner) error {
		duplicates = append(duplicates, duplicate{})
		return row.Scan(&duplicates[len(duplicates)-1].id, &duplicates[len(duplicates)-1].events)
	}, `SELECT id, events FROM syncmend_job
		WHERE state = 'waiting' AND lane = $1 AND due_at <= $2 AND kind = $3 AND payload = $4
		AND id <> $5 LIMIT $6`, job.Lane, c.now.UnixMilli(), job.Kind, string(job.Payload), job.ID, maxDuplicates)
	return duplicates, err
}

// finishDuplicates leaves out those that have taken an event since, which the run may have missed.
func (c *change) finishDuplicates(ctx context.Context, done Job) error {
	for _, duplicate := range done.duplicates {
		err := c.Send(ctx, `UPDATE syncmend_job
			SET state = 'done', outcome = $3, reason = $4, updated_at = $5, expires_at = $6
			WHERE id = $1 AND events = $2 AND state = 'waiting'`,
			duplicate.id, duplicate.events, Duplicate, fmt.Sprintf("Job %d did the same work.", done.ID),
			c.now.UnixMilli(), c.expiry(done).UnixMilli())
		if err != nil {
			return err
		}
	}
	return nil
}
