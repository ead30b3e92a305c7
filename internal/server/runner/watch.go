package runner

import (
	"context"
	"errors"
	"time"

	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/observe/live"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
	"github.com/syncmend/syncmend/internal/text"
)

// SubmitWatch asks for a look at the watched apps, if there are any and a live source to ask.
func (r *Runner) SubmitWatch(ctx context.Context) error {
	if r.Live == nil {
		return nil
	}
	watches, err := r.Index.Watches(ctx)
	if len(watches) > 0 && err == nil {
		_, err = r.Queue.Submit(ctx, task.Background(task.Watch))
	}
	return err
}

// watch sends the alerts that follow a pull request, for a cluster that sends none.
func (r *Runner) watch(ctx context.Context) (queue.Result, error) {
	if r.Live == nil {
		return queue.Result{Outcome: ignored, Reason: "This replica has no live source."}, nil
	}
	watches, err := r.Index.Watches(ctx)
	if err != nil {
		return queue.Result{}, err
	}
	var events []queue.Event
	var failures []error
	for _, watch := range watches {
		more, err := r.eventsOf(ctx, watch)
		events = append(events, more...)
		failures = append(failures, err)
	}
	if _, err := r.Queue.Submit(ctx, events...); err != nil {
		return queue.Result{}, err
	}
	if err := errors.Join(failures...); err != nil {
		return queue.Result{}, &queue.Permanent{Err: err} // the next look is the retry
	}
	return queue.Result{Outcome: finished, Reason: "Looked at " + text.Count(len(watches), "app") + "."}, nil
}

func (r *Runner) eventsOf(ctx context.Context, watch index.Watch) ([]queue.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, liveTimeout)
	defer cancel()
	now, err := live.App(ctx, *r.Live, watch.App)
	if errors.Is(err, live.ErrNotFound) {
		return nil, nil // it is another Argo CD's
	} else if err != nil {
		return nil, err
	}
	alert := evidence.AlertOf(now)
	var events []queue.Event
	if watch.Merged {
		alert.Key = "merged " + alert.Key // the same state means something new after the merge
		events = append(events, task.ForAlert(alert, watch.Repo.Name, r.Grace, time.Now()))
	}
	if now.Healthy() {
		events = append(events, task.ForRecovery(alert, watch.Repo, watch.Merged))
	}
	return events, nil
}
