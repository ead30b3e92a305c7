package queue

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/syncmend/syncmend/internal/server/database"
)

// The values of Options that are left zero.
const (
	DefaultWorkers     = 4
	DefaultMaxWaiting  = 10_000
	DefaultMaxAttempts = 10
	DefaultJobTimeout  = 10 * time.Minute
	DefaultRetryDelay  = 2 * time.Second
	DefaultRescueAfter = 30 * time.Second
	DefaultDrain       = 25 * time.Second
	DefaultRetention   = 14 * 24 * time.Hour
)

// Options configure a Queue.
type Options struct {
	// Handler does the jobs. Without one the queue can be read and added to, but not run.
	Handler Handler
	// Workers is how many jobs run at once in this process. Background jobs have half as many again.
	Workers int
	// MaxWaiting is the number of waiting jobs from which Submit refuses more.
	MaxWaiting  int
	MaxAttempts int
	JobTimeout  time.Duration
	// RetryDelay is the wait after a first failure. It triples with each further one.
	RetryDelay time.Duration
	// RescueAfter is how long a job may go without a heartbeat before it counts as interrupted.
	RescueAfter time.Duration
	// Drain is how long running jobs get to finish at shutdown.
	Drain time.Duration
	// Retention is how long a finished job is kept.
	Retention time.Duration
	// Observe is told of the end of each run, with the job as it then is.
	Observe func(job Job, took time.Duration)
	Logger  *slog.Logger
}

// Queue is safe for concurrent use, also with other processes on the same database.
type Queue struct {
	Options
	db     database.DB
	river  database.River
	intake intake
	// unhurried is held by the one writer, other than intake, that may wait for the database.
	unhurried chan struct{}
}

// New returns a queue that keeps its jobs in db.
func New(db database.DB, opts Options) (*Queue, error) {
	q := &Queue{Options: opts.withDefaults(), db: db, unhurried: make(chan struct{}, 1)}
	config := &river.Config{Logger: slog.New(warningsOnly{q.Logger.Handler()})}
	if q.Handler != nil {
		config.Workers = river.NewWorkers()
		river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, t *river.Job[ticket]) error {
			return q.runTicket(ctx, t.Args.Job)
		}))
		config.Queues = map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: q.Workers},
			backgroundQueue:    {MaxWorkers: (q.Workers + 1) / 2},
		}
		config.FetchCooldown = 20 * time.Millisecond
		config.JobTimeout = q.JobTimeout + time.Minute
		config.RescueStuckJobsAfter = config.JobTimeout
		config.SoftStopTimeout = q.Drain
		config.CompletedJobRetentionPeriod = time.Minute
	}
	var err error
	if q.river, err = db.River(config); err != nil {
		return nil, fmt.Errorf("can't set up the queue: %w", err)
	}
	return q, nil
}

func (o Options) withDefaults() Options {
	o.Workers = cmp.Or(o.Workers, DefaultWorkers)
	o.MaxWaiting = cmp.Or(o.MaxWaiting, DefaultMaxWaiting)
	o.MaxAttempts = cmp.Or(o.MaxAttempts, DefaultMaxAttempts)
	o.JobTimeout = cmp.Or(o.JobTimeout, DefaultJobTimeout)
	o.RetryDelay = cmp.Or(o.RetryDelay, DefaultRetryDelay)
	o.RescueAfter = cmp.Or(o.RescueAfter, DefaultRescueAfter)
	o.Drain = cmp.Or(o.Drain, DefaultDrain)
	o.Retention = cmp.Or(o.Retention, DefaultRetention)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	if o.Observe == nil {
		o.Observe = func(Job, time.Duration) {}
	}
	return o
}

// Run works on jobs until ctx ends, and then drains. A job that doesn't finish in time goes back to waiting.
func (q *Queue) Run(ctx context.Context) error {
	if err := q.river.Start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // stopped before it began
		}
		return fmt.Errorf("can't start the queue: %w", err)
	}
	var sweeper sync.WaitGroup
	sweeper.Go(func() { q.keepSweeping(ctx) })
	<-q.river.Stopped()
	sweeper.Wait()
	return nil
}

// warningsOnly drops River's routine chatter.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
