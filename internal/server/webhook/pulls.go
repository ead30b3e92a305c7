package webhook

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
)

// queueBranch is how a merge queue names a group's branch: by its base, its last pull request and the commit below.
var queueBranch = regexp.MustCompile(`^gh-readonly-queue/(.+)/pr-\d+-([0-9a-f]{40,64})$`)

// pushed passes over a branch that none of our pull requests goes into.
func (s gitHubSender) pushed(ctx context.Context, job task.Payload, p *payload) ([]queue.Event, error) {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	if p.Deleted || !isBranch {
		return nil, nil
	}
	if branch == p.Repository.DefaultBranch {
		return []queue.Event{task.ForRepo(task.Push, branch, job), task.ForRepo(task.Index, "", job)}, nil
	}
	watches, err := s.Index.Watches(ctx)
	if !slices.ContainsFunc(watches, func(w index.Watch) bool { return w.Repo.ID == job.Repo.ID && w.Base == branch }) {
		return nil, err
	}
	job.Base = branch
	return []queue.Event{task.ForRepo(task.Push, branch, job)}, nil
}

func pullChanged(job task.Payload, p *payload) []queue.Event {
	var events []queue.Event
	subject := fmt.Sprint("#", p.PullRequest.Number)
	changesState := p.Action == "closed" || p.Action == "reopened"
	if changesState && incident.IsOurBranch(p.PullRequest.Head.Ref) {
		events = append(events, task.ForRepo(task.Push, subject, job))
	}
	onlyTextEdited := p.Action == "edited" && p.Changes.Base == nil
	if p.Action == "closed" || onlyTextEdited {
		return events
	}
	job.Number = p.PullRequest.Number
	job.Base = p.PullRequest.Base.Ref
	return append(events, task.ForRepo(task.Check, subject, job))
}

func queued(job task.Payload, p *payload) []queue.Event {
	job.Base = strings.TrimPrefix(p.MergeGroup.BaseRef, "refs/heads/")
	job.Head = p.MergeGroup.HeadSHA
	job.Before = p.MergeGroup.BaseSHA
	if job.Head == "" || job.Before == "" {
		return nil
	}
	return []queue.Event{task.ForRepo(task.MergeGroup, fmt.Sprintf("%.7s", job.Head), job)}
}

// rerequested names only the commit, since GitHub leaves out a pull request that comes from a fork.
func rerequested(job task.Payload, p *payload) []queue.Event {
	if job.Head = cmp.Or(p.CheckRun.HeadSHA, p.CheckSuite.HeadSHA); job.Head == "" {
		return nil
	}
	branch := cmp.Or(p.CheckRun.Suite.HeadBranch, p.CheckSuite.HeadBranch)
	if group := queueBranch.FindStringSubmatch(branch); group != nil {
		job.Base = group[1]
		job.Before = group[2]
	}
	return []queue.Event{task.ForRepo(task.Rerun, fmt.Sprintf("%.7s", job.Head), job)}
}

func commented(job task.Payload, p *payload) []queue.Event {
	if job.Command = incident.CommandIn(p.Comment.Body); job.Command == "" || p.Sender.Type == "Bot" {
		return nil
	}
	job.Number = p.Issue.Number
	job.OnPull = p.Issue.PullRequest != nil
	job.Comment = p.Comment.ID
	job.Sender = p.Sender.Login
	return []queue.Event{task.ForRepo(task.Command, fmt.Sprint("#", job.Number), job)}
}
