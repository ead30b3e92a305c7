package queue_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/server/queue"
)

func drains(t *testing.T, address string) {
	release := make(chan struct{})
	q := open(t, address, queue.Options{Drain: 2 * time.Second, Handler: func(ctx context.Context, job queue.Job) (queue.Result, error) {
		if job.Subject == "endless" {
			<-ctx.Done()
			return queue.Result{}, ctx.Err()
		}
		<-release
		return queue.Result{Outcome: "ok"}, ctx.Err()
	}})
	submit(t, q, queue.Receipt{Queued: 2}, event("short", "1"), event("endless", "2"))
	stop := run(t, q)
	await(t, "both run", func() bool { _, running, _ := q.Depth(t.Context()); return running == 2 })
	time.AfterFunc(100*time.Millisecond, func() { close(release) })
	stop()
	jobs := list(t, q)
	if endless, short := jobs[0], jobs[1]; short.Outcome != "ok" || endless.State != queue.Waiting || endless.Attempts != 0 {
		t.Fatalf("got %+v, want the short job done and the other waiting with no attempt spent", jobs)
	}
}

func rescues(t *testing.T, address string) {
	q := open(t, address, queue.Options{MaxAttempts: 3, RescueAfter: 2 * time.Second, Handler: succeed})
	submit(t, q, queue.Receipt{Queued: 2}, event("once", "1"), event("always", "2"))
	execute(t, address, `UPDATE syncmend_job SET state = 'running', lane = subject, runs = 1, expires_at = 0,
		attempts = CASE subject WHEN 'always' THEN 3 ELSE 1 END`)
	run(t, q)
	jobs := settled(t, q)
	if always, once := jobs[0], jobs[1]; once.Outcome != "ok" || always.State != queue.Failed || !strings.Contains(always.Reason, "crashed") {
		t.Fatalf("got %+v", jobs)
	}
}

func losesLease(t *testing.T, address string) {
	stopped := make(chan struct{})
	q := open(t, address, queue.Options{RescueAfter: 2 * time.Second, Handler: func(ctx context.Context, _ queue.Job) (queue.Result, error) {
		<-ctx.Done()
		close(stopped)
		return queue.Result{Outcome: "stale"}, nil
	}})
	submit(t, q, queue.Receipt{Queued: 1}, event("a", "1"))
	stop := run(t, q)
	await(t, "it runs", func() bool { return list(t, q)[0].State == queue.Running })
	execute(t, address, `UPDATE syncmend_job SET runs = runs + 1, expires_at = 2 * expires_at`) // another replica has it
	<-stopped
	stop()
	if job := list(t, q)[0]; job.State != queue.Running {
		t.Fatalf("the stale run overwrote the job: %+v", job)
	}
}

func lostTicketAndPruning(t *testing.T, address string) {
	var ran atomic.Bool
	q := open(t, address, queue.Options{RescueAfter: time.Second, Retention: time.Millisecond,
		Handler: func(context.Context, queue.Job) (queue.Result, error) {
			ran.Store(true)
			return queue.Result{}, nil
		}})
	submit(t, q, queue.Receipt{Queued: 1}, event("a", "1"))
	execute(t, address, `DELETE FROM river_job`)
	run(t, q)
	await(t, "the job is pruned", func() bool { return len(list(t, q)) == 0 })
	if !ran.Load() {
		t.Fatal("the job was pruned without having run")
	}
}
