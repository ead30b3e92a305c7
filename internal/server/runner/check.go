package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
	"github.com/syncmend/syncmend/internal/text"
)

// maxMergeWait is how long a check waits for GitHub's trial merge, before it makes do with what there is.
const maxMergeWait = time.Minute

// check compares the merge of a pull request, as it is now, with its base.
func (j *repoJob) check(ctx context.Context) (queue.Result, error) {
	pull, err := j.repo.Pull(ctx, j.Number)
	if err != nil {
		return queue.Result{}, err
	}
	return j.checkPull(ctx, pull)
}

func (j *repoJob) checkPull(ctx context.Context, pull forge.Pull) (queue.Result, error) {
	if reason, err := j.reasonNotToCheck(ctx, pull); reason != "" || err != nil {
		return queue.Result{Outcome: ignored, Reason: reason}, err
	}
	change, settled, err := incident.ChangeOf(ctx, j.repo.Client, pull)
	if err != nil {
		return queue.Result{}, err
	}
	if age := time.Since(j.job.Created); !settled && age < maxMergeWait {
		again := &queue.Again{After: time.Second + age/4, Lane: j.job.Lane}
		return queue.Result{Reason: "Waiting for GitHub's trial merge.", Again: again}, nil
	}
	return j.checkChange(ctx, change)
}

// reasonNotToCheck gives none for an open pull request that may get a check run, since a ruleset may require one.
func (j *repoJob) reasonNotToCheck(ctx context.Context, pull forge.Pull) (string, error) {
	switch {
	case !pull.Open:
		return "The pull request is closed.", nil
	case j.repo.MayCheck:
		return "", nil
	}
	if self, err := j.repo.Login(ctx); err != nil || pull.Author.Login == self {
		return "The pull request is our own.", err
	}
	known, err := j.Index.Get(ctx, j.Repo.ID)
	if known.Commit != "" && !known.HasApps {
		return "The repo defines no app.", err
	}
	return "", err
}

func (j *repoJob) mergeGroup(ctx context.Context) (queue.Result, error) {
	if !j.repo.MayCheck {
		return queue.Result{Outcome: ignored, Reason: "The installation has not accepted the permission for checks."}, nil
	}
	return j.checkChange(ctx, incident.Change{Branch: j.Base, Head: j.Head, Before: j.Before, After: j.Head})
}

func (j *repoJob) rerun(ctx context.Context) (queue.Result, error) {
	if j.Before != "" {
		return j.mergeGroup(ctx)
	}
	pulls, err := j.repo.OpenPullsAt(ctx, j.Head)
	if len(pulls) == 0 {
		return queue.Result{Outcome: ignored, Reason: "The commit is the head of no open pull request."}, err
	}
	j.Number = pulls[len(pulls)-1].Number
	return j.check(ctx)
}

func (j *repoJob) checkChange(ctx context.Context, change incident.Change) (queue.Result, error) {
	if j.job.Kind == task.Rerun {
		change.Attempt = fmt.Sprint("job ", j.job.ID, " ", j.job.Created.UnixMilli())
	}
	bot := j.bot(change.Branch, change.After)
	check, err := bot.CheckChange(ctx, change)
	if causedByRepo(err) {
		if err := bot.ReportUnchecked(ctx, change, err); err != nil {
			return queue.Result{}, err
		}
		if errors.Is(err, incident.ErrNoBase) {
			return queue.Result{Outcome: ignored, Reason: "It was not checked: " + err.Error()}, nil
		}
	}
	result := queue.Result{Outcome: noFault, Reason: "It adds " + text.Count(check.Faults(), "fault") + "."}
	if check.Faults() > 0 {
		result.Outcome = addsFault
	}
	result.Reason = strings.Join(append([]string{result.Reason}, check.Warnings...), " ")
	return result, err
}
