package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/syncmend/syncmend/internal/server/database"
)

// State is where a job is in its life.
type State string

// The states.
const (
	Waiting State = "waiting"
	Running State = "running"
	Done    State = "done"
	Failed  State = "failed"
)

// The outcomes that the queue itself gives. A Handler has others.
const (
	Withdrawn = "withdrawn" // called off while it waited
	Duplicate = "duplicate" // another job's run did its work
	Retrying  = "retrying"
	Errored   = "error"
)

// Job is one stored piece of work. Its JSON is what `syncmend jobs` prints.
type Job struct {
	ID   int64  `json:"id"`
	Kind string `json:"kind"`
	// Lane names what the job needs for itself. Of the jobs of one lane, one runs at a time. Empty is no lane.
	Lane string `json:"-"`
	// Repo and Subject say to a person what the job is about.
	Repo    string          `json:"repo"`
	Subject string          `json:"subject"`
	Payload json.RawMessage `json:"-"`
	// Background jobs have workers of their own, so that they never hold up an incident in another lane.
	Background bool `json:"-"`

	State   State  `json:"state"`
	Outcome string `json:"outcome"`
	Reason  string `json:"reason"`
	// Events counts the events that were merged into the job.
	Events   int       `json:"events"`
	Attempts int       `json:"attempts"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	Due      time.Time `json:"due"`

	runs       int64
	duplicates []duplicate
}

const jobColumns = `id, kind, lane, repo, subject, payload, background, state, outcome, reason, events, attempts, runs,
	created_at, updated_at, due_at`

// selectJobs returns the jobs that the clauses after FROM select.
func selectJobs(ctx context.Context, from database.Querier, clauses string, args ...any) ([]Job, error) {
	var jobs []Job
	err := from.Query(ctx, func(row database.Scanner) error {
		var (
			j                     Job
			payload               string
			created, updated, due int64
		)
		err := row.Scan(&j.ID, &j.Kind, &j.Lane, &j.Repo, &j.Subject, &payload, &j.Background, &j.State, &j.Outcome,
			&j.Reason, &j.Events, &j.Attempts, &j.runs, &created, &updated, &due)
		j.Payload = json.RawMessage(payload)
		j.Created = time.UnixMilli(created).UTC()
		j.Updated = time.UnixMilli(updated).UTC()
		j.Due = time.UnixMilli(due).UTC()
		jobs = append(jobs, j)
		return err
	}, `SELECT `+jobColumns+` FROM syncmend_job `+clauses, args...)
	return jobs, err
}

// Filter narrows a list of jobs.
type Filter struct {
	State State
	// Repo is matched whatever its case.
	Repo string
	// Background includes the background jobs that haven't failed.
	Background bool
	Limit      int
}

// List returns jobs, newest first.
func (q *Queue) List(ctx context.Context, f Filter) ([]Job, error) {
	return selectJobs(ctx, q.db, `WHERE $1 IN ('', state) AND lower($2) IN ('', lower(repo))
		AND ($3 OR NOT background OR state = 'failed') ORDER BY id DESC LIMIT $4`,
		string(f.State), f.Repo, f.Background, f.Limit)
}

// Depth counts the waiting and the running jobs.
func (q *Queue) Depth(ctx context.Context) (waiting, running int, err error) {
	_, err = database.Row(ctx, q.db, []any{&waiting, &running}, `SELECT
		(SELECT count(*) FROM syncmend_job WHERE state = 'waiting'),
		(SELECT count(*) FROM syncmend_job WHERE state = 'running')`)
	return waiting, running, err
}

// Unfinished reports whether a job of this kind is waiting or running.
func (q *Queue) Unfinished(ctx context.Context, kind string) (bool, error) {
	var id int64
	return database.Row(ctx, q.db, []any{&id}, `SELECT id FROM syncmend_job
		WHERE state IN ('waiting', 'running') AND kind = $1 LIMIT 1`, kind)
}

// Retry makes a job due now, with all its attempts restored.
func (q *Queue) Retry(ctx context.Context, id int64) error {
	return q.change(ctx, func(c *change) error {
		jobs, err := selectJobs(ctx, c, `WHERE id = $1`, id)
		switch {
		case err != nil:
			return err
		case len(jobs) == 0:
			return fmt.Errorf("there is no job %d; finished jobs are deleted after a while", id)
		case jobs[0].State == Running:
			return fmt.Errorf("job %d is running now", id)
		}
		job := jobs[0]
		job.State = Waiting
		job.Due = c.now
		job.Attempts = 0
		job.Outcome = ""
		job.Reason = ""
		return c.save(ctx, job)
	})
}
