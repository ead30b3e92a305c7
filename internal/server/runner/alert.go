package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/observe/live"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
)

const (
	// maxIndexWait is how long past the grace period an alert waits for the index to be built.
	maxIndexWait = 10 * time.Minute
	liveTimeout  = 30 * time.Second
)

// alert finds the app's repo, moves to that repo's lane, and there goes on as a dispatch does.
func (r *Runner) alert(ctx context.Context, job queue.Job, p task.Payload) (queue.Result, error) {
	if len(p.Evidence) != 1 {
		return queue.Result{}, &queue.Permanent{Err: errors.New("the stored alert is not about one app")}
	}
	// Asked first, so that indexing can't finish between a miss and this answer.
	complete, settled, err := r.indexState(ctx)
	if err != nil {
		return queue.Result{}, err
	}
	match, err := r.Index.Find(ctx, p.Evidence[0], p.Repo.Name)
	if err != nil {
		return queue.Result{}, err
	}
	indexAnswers := complete && (settled || len(match.Repos) == 1)
	sure := match.Certain || indexAnswers
	if age := time.Since(job.Created); !sure && age < r.Grace+maxIndexWait {
		return queue.Result{
			Reason: "Waiting until the repos are indexed.",
			Again:  &queue.Again{After: min(time.Second+age/4, 30*time.Second)},
		}, nil
	}
	if len(match.Repos) != 1 {
		return r.withoutRepo(ctx, match)
	}
	if p.Repo = match.Repos[0]; job.Lane != p.Repo.Lane() {
		return queue.Result{Repo: p.Repo.Name, Again: &queue.Again{Lane: p.Repo.Lane()}}, nil
	}
	if p.Evidence[0] = r.withLiveStatus(ctx, p.Evidence[0]); p.Evidence[0].Recovered {
		return queue.Result{Outcome: recovered, Reason: "The app is Synced and Healthy by now."}, nil
	}
	return r.inRepo(ctx, job, p, (*repoJob).dispatch)
}

// indexState says whether every repo has been indexed once, and whether no update is under way.
func (r *Runner) indexState(ctx context.Context) (complete, settled bool, err error) {
	discovering, discoverErr := r.Queue.Unfinished(ctx, task.Discover)
	indexing, indexErr := r.Queue.Unfinished(ctx, task.Index)
	complete, err = r.Index.Complete(ctx)
	return complete, !discovering && !indexing, errors.Join(discoverErr, indexErr, err)
}

// withoutRepo doesn't call an app unknown while a repo that may define it can't be read.
func (r *Runner) withoutRepo(ctx context.Context, match index.Match) (queue.Result, error) {
	result := noSingleRepo(match)
	if result.Outcome != unknownApp {
		return result, nil
	}
	problems, err := r.Index.Problems(ctx)
	if len(problems) > 0 && err == nil {
		err = &queue.Permanent{Err: errors.New("the app may be defined in a repo that can't be read: " +
			strings.Join(problems, "; "))}
	}
	return result, err
}

// noSingleRepo never guesses: a patch in the wrong repo is worse than none.
func noSingleRepo(match index.Match) queue.Result {
	const remedy = "Name its repo with --app-repo, or with ?repo= in the alert's URL."
	switch {
	case match.Named != "":
		return queue.Result{Outcome: noAccess, Reason: "The App is not installed on " + match.Named + "."}
	case len(match.Repos) == 0:
		return queue.Result{Outcome: unknownApp, Reason: "No installed repo defines the app. " + remedy}
	}
	var names []string
	for _, repo := range match.Repos {
		names = append(names, repo.Name)
	}
	return queue.Result{
		Outcome: ambiguous,
		Reason:  fmt.Sprintf("The app is defined in %s. %s", strings.Join(names, " and "), remedy),
	}
}

// withLiveStatus replaces an alert with the app's status now. The alert stands if that can't be read, or is another
// app's of the same name.
func (r *Runner) withLiveStatus(ctx context.Context, alert model.Evidence) model.Evidence {
	if r.Live == nil || alert.App == "" {
		return alert
	}
	ctx, cancel := context.WithTimeout(ctx, liveTimeout)
	defer cancel()
	now, err := live.App(ctx, *r.Live, path.Join(alert.AppNamespace, alert.App))
	if err != nil {
		r.Logger.Warn("can't read the app's live status, so the alert alone is used", "app", alert.App, "error", err)
		return alert
	}
	if !live.MayBeSame(alert, now) {
		return alert
	}
	return now
}

// verified checks a report against the live source, and adds the healthy apps and a snapshot. The job stores neither.
func (r *Runner) verified(ctx context.Context, reported []model.Evidence) evidence.Observed {
	if r.Live == nil {
		return evidence.Observed{Apps: reported}
	}
	ctx, cancel := context.WithTimeout(ctx, liveTimeout)
	defer cancel()
	found, err := live.Verify(ctx, *r.Live, reported)
	if err != nil {
		r.Logger.Warn("can't list the Applications, so the report alone is used", "error", err)
	}
	return found
}

func (r *Runner) poll(ctx context.Context) (queue.Result, error) {
	if r.Live == nil {
		return queue.Result{Outcome: ignored, Reason: "This replica has no live source."}, nil
	}
	stuck, err := live.Stuck(ctx, *r.Live)
	if err != nil {
		return queue.Result{}, &queue.Permanent{Err: err} // the next poll is the retry
	}
	var events []queue.Event
	for _, e := range stuck {
		key := "poll " + evidence.AlertOf(e).Key
		events = append(events, task.ForAlert(evidence.Alert{Evidence: e, Key: key}, "", r.Grace, time.Now()))
	}
	receipt, err := r.Queue.Submit(ctx, events...)
	return queue.Result{
		Outcome: finished,
		Reason:  fmt.Sprintf("%d stuck, %d of them new.", len(stuck), receipt.Queued),
	}, err
}
