package queue_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
)

func TestQueue(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address func(testing.TB) string) {
		for name, test := range map[string]func(*testing.T, string){
			"repeats are dropped and events merge":           repeatsAndMerges,
			"a flapping alert is withdrawn and returns":      flapping,
			"a full queue stores nothing":                    fullQueue,
			"hostile text is stored":                         hostileText,
			"thousands of events commit together":            thousandsOfEvents,
			"a lane runs one job at a time":                  oneJobPerLane,
			"an event during a run gets a run of its own":    eventDuringRun,
			"one run does the work of its twins":             twins,
			"a delay holds until an urgent event":            delayHolds,
			"failures are retried, then ended":               failures,
			"a job moves to another lane":                    movesLane,
			"a shutdown drains":                              drains,
			"a crashed job is rescued, but not for ever":     rescues,
			"a job that loses its lease is stopped":          losesLease,
			"a job whose ticket was lost runs, and ages out": lostTicketAndPruning,
		} {
			t.Run(name, func(t *testing.T) { test(t, address(t)) })
		}
	})
}

func open(t *testing.T, address string, opts queue.Options) *queue.Queue {
	t.Helper()
	opts.RetryDelay = time.Millisecond
	q, err := queue.New(dbtest.Open(t, address), opts)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

// run returns a function that shuts the queue down and waits for it.
func run(t *testing.T, q *queue.Queue) func() {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := q.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	stop := func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func submit(t *testing.T, q *queue.Queue, want queue.Receipt, events ...queue.Event) {
	t.Helper()
	if got, err := q.Submit(t.Context(), events...); got != want || err != nil {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
}

func list(t *testing.T, q *queue.Queue) []queue.Job {
	t.Helper()
	jobs, err := q.List(t.Context(), queue.Filter{Background: true, Limit: 10_000})
	if err != nil {
		t.Fatal(err)
	}
	return jobs
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func settled(t *testing.T, q *queue.Queue) []queue.Job {
	t.Helper()
	await(t, "the queue is empty", func() bool {
		waiting, running, err := q.Depth(t.Context())
		return err == nil && waiting+running == 0
	})
	return list(t, q)
}

func execute(t *testing.T, address, statement string) {
	t.Helper()
	err := dbtest.Open(t, address).Write(t.Context(), func(tx database.Tx) error {
		_, err := tx.Exec(t.Context(), statement)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func succeed(context.Context, queue.Job) (queue.Result, error) {
	return queue.Result{Outcome: "ok"}, nil
}

func event(key, delivery string) queue.Event {
	return queue.Event{Kind: "test", Key: key, Subject: key, Delivery: delivery, Remember: time.Hour, Payload: fmt.Appendf(nil, "%q", delivery)}
}

func repeatsAndMerges(t *testing.T, address string) {
	q := open(t, address, queue.Options{})
	forgotten := event("b", "3")
	forgotten.Remember = -time.Second
	submit(t, q, queue.Receipt{Queued: 2, Merged: 1}, event("a", "1"), event("a", "2"), forgotten)
	submit(t, q, queue.Receipt{Merged: 1, Duplicates: 1}, event("a", "1"), forgotten)
	if a := list(t, q)[1]; a.Events != 2 || string(a.Payload) != `"2"` {
		t.Fatalf("got %+v, want two events and the later payload", a)
	}
}

func flapping(t *testing.T, address string) {
	q := open(t, address, queue.Options{})
	submit(t, q, queue.Receipt{Queued: 1}, event("bystander", "0"))
	off := queue.Event{Kind: "test", Key: "a", Withdraw: "it recovered"}
	submit(t, q, queue.Receipt{Queued: 2, Duplicates: 1, Withdrawn: 2}, event("a", "1"), event("a", "1"), off, event("a", "1"), off)
	for range 2 {
		submit(t, q, queue.Receipt{Queued: 1}, event("a", "1"))
		submit(t, q, queue.Receipt{Withdrawn: 1}, off, off)
		if job := list(t, q)[0]; job.State != queue.Done || job.Outcome != queue.Withdrawn || job.Reason != "it recovered" {
			t.Fatalf("got %+v", job)
		}
	}
}

func fullQueue(t *testing.T, address string) {
	q := open(t, address, queue.Options{MaxWaiting: 1})
	submit(t, q, queue.Receipt{Queued: 1}, event("a", "1"))
	if _, err := q.Submit(t.Context(), event("b", "2")); !errors.Is(err, queue.ErrFull) {
		t.Fatalf("got %v", err)
	}
	submit(t, q, queue.Receipt{Withdrawn: 1}, queue.Event{Kind: "test", Key: "a", Withdraw: "room"})
	submit(t, q, queue.Receipt{Queued: 1}, event("b", "2"))
}

func hostileText(t *testing.T, address string) {
	q := open(t, address, queue.Options{})
	text := "'); --\x00\xff" + strings.Repeat("é", 50_000)
	submit(t, q, queue.Receipt{Queued: 1}, event(text, text))
	if subject := list(t, q)[0].Subject; !strings.HasPrefix(subject, "'); --") || len(subject) > 400 {
		t.Fatalf("stored %q", subject)
	}
}

func thousandsOfEvents(t *testing.T, address string) {
	var events []queue.Event
	for i := range 2000 {
		events = append(events, event(fmt.Sprint(i), fmt.Sprint(i)))
	}
	submit(t, open(t, address, queue.Options{}), queue.Receipt{Queued: len(events)}, events...)
}

func oneJobPerLane(t *testing.T, address string) {
	var inLane, ran atomic.Int32
	otherLaneRan := make(chan struct{})
	opts := queue.Options{Handler: func(_ context.Context, job queue.Job) (queue.Result, error) {
		if job.Lane == "other" {
			close(otherLaneRan)
			return queue.Result{}, nil
		}
		if inLane.Add(1) > 1 {
			t.Error("two jobs of one lane ran at once")
		}
		<-otherLaneRan // so a busy lane must not hold all the workers
		time.Sleep(5 * time.Millisecond)
		inLane.Add(-1)
		ran.Add(1)
		return queue.Result{}, nil
	}}
	q := open(t, address, opts)
	var senders sync.WaitGroup
	for i := range 20 {
		senders.Go(func() {
			if _, err := q.Submit(t.Context(), queue.Event{Key: fmt.Sprint(i), Payload: fmt.Append(nil, i), Lane: "busy", Background: i%4 == 0}); err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	submit(t, q, queue.Receipt{Queued: 1}, queue.Event{Key: "last", Lane: "other"})
	run(t, q)
	if database.IsPostgres(address) {
		run(t, open(t, address, opts))
	}
	if settled(t, q); ran.Load() != 20 {
		t.Fatalf("%d runs for 20 jobs", ran.Load())
	}
}

func eventDuringRun(t *testing.T, address string) {
	var q *queue.Queue
	q = open(t, address, queue.Options{Handler: func(ctx context.Context, _ queue.Job) (queue.Result, error) {
		_, err := q.Submit(ctx, event("a", "2"))
		return queue.Result{}, err
	}})
	submit(t, q, queue.Receipt{Queued: 1}, event("a", "1"))
	run(t, q)
	if jobs := settled(t, q); len(jobs) != 2 {
		t.Fatalf("got %+v", jobs)
	}
}

func twins(t *testing.T, address string) {
	inLane := func(key, payload string) queue.Event {
		return queue.Event{Kind: "test", Key: key, Subject: key, Lane: "lane", Payload: []byte(payload)}
	}
	started, release := make(chan struct{}), make(chan struct{})
	first := sync.OnceFunc(func() { close(started); <-release })
	q := open(t, address, queue.Options{Workers: 1, Handler: func(ctx context.Context, job queue.Job) (queue.Result, error) {
		first()
		return succeed(ctx, job)
	}})
	submit(t, q, queue.Receipt{Queued: 4}, inLane("first", "1"), inLane("twin", "1"), inLane("changed", "1"), inLane("other", "2"))
	run(t, q)
	<-started
	submit(t, q, queue.Receipt{Queued: 1, Merged: 1}, inLane("changed", "3"), inLane("late", "1"))
	close(release)
	for _, job := range settled(t, q) {
		if (job.Outcome == queue.Duplicate) != (job.Subject == "twin") {
			t.Errorf("%s ended as %s", job.Subject, job.Outcome)
		}
	}
}

func delayHolds(t *testing.T, address string) {
	q := open(t, address, queue.Options{Handler: succeed})
	run(t, q)
	delayed := event("a", "1")
	delayed.Delay = time.Hour
	submit(t, q, queue.Receipt{Queued: 2}, delayed, event("b", "2"))
	await(t, "the other job is done", func() bool { return list(t, q)[0].State == queue.Done })
	submit(t, q, queue.Receipt{Merged: 1}, event("a", "3"))
	settled(t, q)
}

func failures(t *testing.T, address string) {
	var cured atomic.Bool
	q := open(t, address, queue.Options{MaxAttempts: 3, JobTimeout: 50 * time.Millisecond, RescueAfter: 2 * time.Second,
		Handler: func(ctx context.Context, job queue.Job) (queue.Result, error) {
			switch {
			case job.Subject == "flaky" && job.Attempts < 3:
				return queue.Result{}, errors.New("not yet")
			case job.Subject == "panics":
				panic("oops")
			case job.Subject == "hangs":
				<-ctx.Done()
				return queue.Result{}, ctx.Err()
			case job.Subject == "refused" && !cured.Load():
				return queue.Result{}, &queue.Permanent{Err: errors.New("no")}
			}
			return succeed(ctx, job)
		}})
	submit(t, q, queue.Receipt{Queued: 4}, event("flaky", "1"), event("panics", "2"), event("hangs", "3"), event("refused", "4"))
	run(t, q)
	want := map[string]string{
		"flaky":   "done 3 ",
		"panics":  "failed 3 gave up after 3 attempts: the job crashed: oops",
		"hangs":   "failed 3 gave up after 3 attempts: the job passed its time limit of 50ms",
		"refused": "failed 1 no",
	}
	for _, job := range settled(t, q) {
		if got := fmt.Sprint(job.State, " ", job.Attempts, " ", job.Reason); got != want[job.Subject] {
			t.Errorf("%s: got %q, want %q", job.Subject, got, want[job.Subject])
		}
	}
	cured.Store(true)
	if err := q.Retry(t.Context(), list(t, q)[0].ID); err != nil || settled(t, q)[0].Outcome != "ok" {
		t.Fatalf("retry: %v, %+v", err, list(t, q)[0])
	}
	if err := q.Retry(t.Context(), 99); err == nil {
		t.Fatal("retried a job that doesn't exist")
	}
}

func movesLane(t *testing.T, address string) {
	q := open(t, address, queue.Options{Handler: func(ctx context.Context, job queue.Job) (queue.Result, error) {
		if job.Lane == "" {
			return queue.Result{Repo: "o/r", Again: &queue.Again{Lane: "r"}}, nil
		}
		return succeed(ctx, job)
	}})
	submit(t, q, queue.Receipt{Queued: 1}, event("a", "1"))
	run(t, q)
	if job := settled(t, q)[0]; job.Lane != "r" || job.Repo != "o/r" || job.Attempts != 1 || job.Outcome != "ok" {
		t.Fatalf("got %+v", job)
	}
}
