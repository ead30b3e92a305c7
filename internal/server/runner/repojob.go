package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/sandbox"
	"github.com/syncmend/syncmend/internal/server/task"
	"github.com/syncmend/syncmend/internal/text"
)

// repoJob is one run of a job in one repository.
type repoJob struct {
	*Runner
	task.Payload
	job  queue.Job
	repo *ghapp.Repo

	checkouts map[string]sandbox.Checkout
	releases  []func()
}

func (j *repoJob) end() {
	for _, release := range j.releases {
		release()
	}
}

func (j *repoJob) fetch(ctx context.Context, commit string) (sandbox.Checkout, error) {
	if made, ok := j.checkouts[commit]; ok {
		return made, nil
	}
	dir, release, err := j.Checkouts.Get(ctx, j.repo.ID, j.repo, commit)
	if err != nil {
		return sandbox.Checkout{}, err
	}
	j.checkouts[commit] = sandbox.Checkout{Dir: dir, URL: j.repo.URL}
	j.releases = append(j.releases, release)
	return j.checkouts[commit], nil
}

func (j *repoJob) settings(ctx context.Context, commit string) (config.Bot, error) {
	made, err := j.fetch(ctx, commit)
	if err != nil {
		return config.Bot{}, err
	}
	return checkout.Settings(made.Dir)
}

// bot fetches the commit only when it has to diagnose it.
func (j *repoJob) bot(base, commit string) incident.Bot {
	return incident.Bot{
		Forge: j.repo.Client, Base: base, Commit: commit, DryRun: j.DryRun,
		Diagnose: func(ctx context.Context, query incident.Query) (*incident.Diagnosis, error) {
			made, err := j.fetch(ctx, commit)
			if err != nil {
				return nil, err
			}
			return j.Sandbox.Diagnose(ctx, made, query)
		},
	}
}

func (j *repoJob) issue(ctx context.Context) (queue.Result, error) {
	return j.handle(ctx, func(settings config.Bot) (string, error) {
		if trigger := cmp.Or(settings.Label, incident.DefaultLabel); !strings.EqualFold(j.Label, trigger) {
			return fmt.Sprintf("The label is not %s.", trigger), nil
		}
		if len(j.Evidence) == 0 {
			return "The issue tells of no app.", nil
		}
		if allowed, err := incident.Allowed(ctx, j.repo.Client, j.Sender, settings); allowed || err != nil {
			return "", err
		}
		return fmt.Sprintf("%s has no write access, and is not in bot.allowedBots.", j.Sender), nil
	})
}

// dispatch has nothing to check: GitHub takes a dispatch only from those who may push, and an alert came with the
// token.
func (j *repoJob) dispatch(ctx context.Context) (queue.Result, error) {
	return j.handle(ctx, func(config.Bot) (string, error) { return "", nil })
}

// handle takes the evidence to a pull request, unless reasonToIgnore gives a reason not to.
func (j *repoJob) handle(ctx context.Context, reasonToIgnore func(config.Bot) (string, error)) (queue.Result, error) {
	head, err := j.repo.Head(ctx, j.repo.DefaultBranch)
	if err != nil {
		return queue.Result{}, err
	}
	settings, err := j.settings(ctx, head)
	if err != nil {
		return queue.Result{}, err
	}
	if reason, err := reasonToIgnore(settings); reason != "" || err != nil {
		return queue.Result{Outcome: ignored, Reason: reason}, err
	}
	bot := j.bot(j.repo.DefaultBranch, head)
	bot.MaxOpenPRs = settings.MaxOpenPRs
	found := j.verified(ctx, j.Evidence)
	query := incident.Query{Evidence: found.Apps, Snapshot: found.Snapshot}
	result, err := bot.Handle(ctx, incident.Trigger{Query: query, Issue: j.Number})
	switch {
	case len(result.Outcomes) > 0:
		return summarise(result), err
	case !model.AnyStuck(found.Apps):
		return queue.Result{Outcome: recovered, Reason: "The evidence shows no stuck app."}, err
	case result.Report == nil:
		return queue.Result{Outcome: unknownApp, Reason: "The repo doesn't define the app."}, err
	default:
		return queue.Result{Outcome: noFault, Reason: "Nothing in the repo explains it."}, err
	}
}

func (j *repoJob) push(ctx context.Context) (queue.Result, error) {
	head, err := j.repo.Head(ctx, j.repo.DefaultBranch)
	if err != nil {
		return queue.Result{}, err
	}
	result, err := j.bot(j.repo.DefaultBranch, head).Refresh(ctx)
	if len(result.Outcomes) == 0 {
		return queue.Result{Outcome: ignored, Reason: "None of our pull requests is open."}, err
	}
	return summarise(result), err
}

// check compares a pull request's head, as it is now, with the commit from which it branched.
func (j *repoJob) check(ctx context.Context) (queue.Result, error) {
	pull, err := j.repo.Pull(ctx, j.Number)
	if err != nil {
		return queue.Result{}, err
	}
	if self, err := j.repo.Login(ctx); err != nil || !pull.Open || pull.Author.Login == self {
		return queue.Result{Outcome: ignored, Reason: "The pull request is closed, or is our own."}, err
	}
	head := pull.Head
	base, err := j.repo.MergeBase(ctx, j.Base, head)
	if err != nil {
		return queue.Result{}, err
	}
	after, err := j.bot(j.Base, head).Diagnose(ctx, incident.Query{})
	if err != nil {
		return queue.Result{}, err
	}
	before, err := j.bot(j.Base, base).Diagnose(ctx, incident.Query{})
	if _, unreadable := errors.AsType[*sandbox.Error](err); unreadable {
		return queue.Result{
			Outcome: ignored,
			Reason:  "There is nothing to compare with, since the base can't be read: " + err.Error(),
		}, nil
	} else if err != nil {
		return queue.Result{}, err
	}
	check, err := j.bot(j.Base, head).Check(ctx, j.Number, before.Report, after.Report)
	result := queue.Result{Outcome: noFault, Reason: "It adds " + text.Count(len(check.Added), "fault") + "."}
	if len(check.Added) > 0 {
		result.Outcome = addsFault
	}
	result.Reason = strings.Join(append([]string{result.Reason}, check.Warnings...), " ")
	return result, err
}

// summarise names a run after the first of its outcomes that changed something.
func summarise(result *incident.Result) queue.Result {
	var sentences []string
	for _, outcome := range result.Outcomes {
		sentence := strings.TrimSpace(outcome.Reason + " " + outcome.URL)
		if finding := outcome.Finding; finding != nil {
			sentence = fmt.Sprintf("%s: %s [%s]. %s", finding.App, finding.Message, finding.Rule, sentence)
			if outcome.State == incident.Advised && finding.Fix != nil {
				sentence += " " + finding.Fix.Advice
			}
		}
		sentences = append(sentences, sentence)
	}
	first := max(0, slices.IndexFunc(result.Outcomes, func(o incident.Outcome) bool {
		return o.State == incident.Opened || o.State == incident.Updated || o.State == incident.Closed
	}))
	return queue.Result{
		Outcome: string(result.Outcomes[first].State),
		Reason:  strings.Join(append(sentences, result.Warnings...), " "),
	}
}
