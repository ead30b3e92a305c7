package runner

import (
	"context"
	"errors"
	"time"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/redact"
)

const (
	// indexAttempts is after how many failures a repo stops holding up the alerts of the others.
	indexAttempts = 3
)

// discover lists the installed repos, and has those indexed that were pushed to since they last were.
func (r *Runner) discover(ctx context.Context) (queue.Result, error) {
	if _, err := r.App.Login(ctx); err != nil {
		return queue.Result{}, err
	}
	installations, err := r.App.Installations(ctx)
	if err != nil {
		return queue.Result{}, err
	}
	var failures []error
	for _, installation := range installations {
		failures = append(failures, r.discoverRepos(ctx, installation))
	}
	if err := errors.Join(failures...); err != nil {
		return queue.Result{}, err
	}
	result := queue.Result{
		Outcome: finished,
		Reason:  "The App has " + text.Count(len(installations), "installation") + ".",
	}
	return result, r.Index.KeepInstallations(ctx, installations)
}

func (r *Runner) discoverRepos(ctx context.Context, installation int64) error {
	listed, err := r.App.Repos(ctx, installation)
	if errors.Is(err, ghapp.ErrNoAccess) {
		r.Logger.Warn("an installation can't be read", "installation", installation, "error", err)
	} else if err != nil {
		return err
	}
	var repos []task.Repo
	for _, repo := range listed {
		repos = append(repos, task.Repo(repo.Ref))
	}
	known, err := r.Index.SetInstallation(ctx, installation, repos)
	if err != nil {
		return err
	}
	var stale []queue.Event
	for _, repo := range listed {
		if entry := known[repo.ID]; !entry.Indexed || repo.Pushed.After(entry.Pushed) {
			stale = append(stale, task.ForRepo(task.Index, "", task.Payload{Repo: task.Repo(repo.Ref), Pushed: repo.Pushed}))
		}
	}
	_, err = r.Queue.Submit(ctx, stale...)
	return err
}

// indexRepo marks a repo as indexed also when it can't be read, so that alerts don't wait for it. It then keeps the
// apps that it had.
func (r *Runner) indexRepo(ctx context.Context, job queue.Job, p task.Payload) (queue.Result, error) {
	result, err := r.inRepo(ctx, job, p, (*repoJob).index)
	var covered time.Time
	switch _, permanent := errors.AsType[*queue.Permanent](err); {
	case permanent, err == nil && (result.Outcome == noAccess || result.Outcome == ignored):
		covered = p.Pushed // there is no use in trying again before the next push
	case err == nil, job.Attempts < indexAttempts:
		return result, err
	}
	var problem string
	if err != nil {
		problem = redact.Text(err.Error())
	}
	if err := r.Index.Skip(context.WithoutCancel(ctx), p.Repo.ID, covered, problem); err != nil {
		return result, err
	}
	return result, err
}

func (j *repoJob) index(ctx context.Context) (queue.Result, error) {
	head, err := j.repo.Head(ctx, j.repo.DefaultBranch)
	if errors.Is(err, forge.ErrEmpty) {
		return queue.Result{Outcome: ignored, Reason: "The repo is empty."}, nil
	} else if err != nil {
		return queue.Result{}, err
	}
	known, err := j.Index.Get(ctx, j.Repo.ID)
	if known.Commit == head || err != nil {
		return queue.Result{Outcome: ignored, Reason: "The default branch hasn't moved."}, err
	}
	settings, err := j.settings(ctx, head)
	if err != nil {
		return queue.Result{}, err
	}
	files := j.checkouts[head]
	files.Branches.WorkTree = []string{j.repo.DefaultBranch}
	apps, err := j.Sandbox.Apps(ctx, files)
	if err != nil {
		return queue.Result{}, err
	}
	entry := index.Entry{Repo: j.Repo, Commit: head, Pushed: j.Pushed, Label: settings.Label}
	entry.Name = j.repo.Name()
	result := queue.Result{Outcome: finished, Reason: "It defines " + text.Count(len(apps), "app") + "."}
	return result, j.Index.Replace(ctx, entry, apps)
}
