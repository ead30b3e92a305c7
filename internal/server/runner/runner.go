package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/download"
	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/observe/live"
	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/sandbox"
	"github.com/syncmend/syncmend/internal/server/task"
)

// The outcomes besides the queue's own and an incident's states.
const (
	ignored     = "ignored"
	noAccess    = "no-access"
	unknownApp  = "unknown-app"
	ambiguous   = "ambiguous"
	recovered   = "recovered"
	noFault     = "no-fault"
	addsFault   = "adds-fault"
	rateLimited = "rate-limited"
	finished    = "finished"
	answered    = "answered"
)

// Runner is safe for concurrent use.
type Runner struct {
	App       *ghapp.App
	DB        database.DB
	Queue     *queue.Queue
	Index     *index.Index
	Checkouts *download.Cache
	Sandbox   *sandbox.Sandbox
	// Live is nil unless the operator has given a live source.
	Live   *live.Options
	Grace  time.Duration
	DryRun bool
	Logger *slog.Logger
}

// Run is the queue's Handler.
func (r *Runner) Run(ctx context.Context, job queue.Job) (queue.Result, error) {
	// A job of a newer release fails for now, and may reach a replica that has been upgraded.
	p, err := task.Decode(job.Payload)
	if err != nil {
		return queue.Result{}, err
	}
	result, err := r.run(ctx, job, p)
	if limit, ok := errors.AsType[*forge.RateLimitError](err); ok {
		return queue.Result{
			Outcome: rateLimited,
			Reason:  limit.Error(),
			Again:   &queue.Again{After: time.Until(limit.Until), Lane: job.Lane},
		}, nil
	}
	return result, err
}

func (r *Runner) run(ctx context.Context, job queue.Job, p task.Payload) (queue.Result, error) {
	switch job.Kind {
	case task.Alert:
		return r.alert(ctx, job, p)
	case task.Issue:
		return r.inRepo(ctx, job, p, (*repoJob).issue)
	case task.Dispatch:
		return r.inRepo(ctx, job, p, (*repoJob).dispatch)
	case task.Push:
		return r.inRepo(ctx, job, p, (*repoJob).push)
	case task.Check:
		return r.inRepo(ctx, job, p, (*repoJob).check)
	case task.MergeGroup:
		return r.inRepo(ctx, job, p, (*repoJob).mergeGroup)
	case task.Rerun:
		return r.inRepo(ctx, job, p, (*repoJob).rerun)
	case task.Command:
		return r.inRepo(ctx, job, p, (*repoJob).command)
	case task.Follow:
		return r.inRepo(ctx, job, p, (*repoJob).dispatch)
	case task.Watch:
		return r.watch(ctx)
	case task.Index:
		return r.indexRepo(ctx, job, p)
	case task.Discover:
		return r.discover(ctx)
	case task.Redeliver:
		return r.redeliver(ctx)
	case task.Poll:
		return r.poll(ctx)
	default:
		return queue.Result{}, fmt.Errorf("this syncmend knows no job of the kind %q", job.Kind)
	}
}

type repoStep func(*repoJob, context.Context) (queue.Result, error)

// inRepo does a step in p.Repo, and decides what its failure means.
func (r *Runner) inRepo(ctx context.Context, job queue.Job, p task.Payload, step repoStep) (queue.Result, error) {
	repo, err := r.App.Open(ctx, ghapp.Ref(p.Repo))
	if err != nil {
		r.App.Forget(ghapp.Ref(p.Repo))
		return withoutAccess(err)
	}
	if repo.Archived {
		return queue.Result{Repo: repo.Name(), Outcome: ignored, Reason: "The repo is archived."}, nil
	}
	j := &repoJob{Runner: r, Payload: p, job: job, repo: repo, checkouts: map[string]sandbox.Checkout{}}
	j.branches = checkout.Repo{Forge: repo.Client, DefaultBranch: repo.DefaultBranch, Files: j.files, Scan: j.scan}
	defer j.end()
	result, err := step(j, ctx)
	result.Repo = repo.Name()
	if errors.Is(err, forge.ErrRefused) {
		return j.refused(ctx, err)
	}
	if causedByRepo(err) {
		err = &queue.Permanent{Err: err}
	}
	return result, err
}

// causedByRepo reports whether the repo's own files are the cause, so that another try would fail too.
func causedByRepo(err error) bool {
	_, unreadable := errors.AsType[*sandbox.Error](err)
	_, misconfigured := errors.AsType[*config.Error](err)
	return unreadable || misconfigured || errors.Is(err, download.ErrRefused)
}

// refused finds out whether GitHub refused a call because the repo was uninstalled or renamed meanwhile.
func (j *repoJob) refused(ctx context.Context, refusal error) (queue.Result, error) {
	j.App.Forget(ghapp.Ref(j.Repo))
	now, err := j.App.Open(ctx, ghapp.Ref(j.Repo))
	switch {
	case err != nil:
		return withoutAccess(err)
	case now.Name() != j.repo.Name() || now.DefaultBranch != j.repo.DefaultBranch:
		return queue.Result{Repo: now.Name(), Reason: "The repo was renamed.", Again: &queue.Again{Lane: j.job.Lane}}, nil
	case errors.Is(refusal, forge.ErrUnauthorized) || j.job.Attempts < refusalAttempts:
		return queue.Result{}, refusal
	default:
		return queue.Result{}, &queue.Permanent{Err: refusal}
	}
}

// refusalAttempts is more than one because GitHub may answer 404 or 422 for what was made a moment ago.
const refusalAttempts = 3

func withoutAccess(err error) (queue.Result, error) {
	if errors.Is(err, ghapp.ErrNoAccess) {
		return queue.Result{Outcome: noAccess, Reason: err.Error()}, nil
	}
	return queue.Result{}, err
}
