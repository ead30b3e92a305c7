package runner

import (
	"cmp"
	"context"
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
)

// repoJob is one run of a job in one repository.
type repoJob struct {
	*Runner
	task.Payload
	job  queue.Job
	repo *ghapp.Repo

	branches  checkout.Repo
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

func (j *repoJob) files(ctx context.Context, commit string) (string, error) {
	made, err := j.fetch(ctx, commit)
	return made.Dir, err
}

func (j *repoJob) scan(ctx context.Context, view checkout.View, query incident.Query) (*incident.Diagnosis, error) {
	repo := sandbox.Checkout{Dir: view.Dir, URL: j.repo.URL, Branches: view.Branches, Borrowed: view.Borrowed}
	return j.Sandbox.Diagnose(ctx, repo, query)
}

// bot fetches a commit only when it has to diagnose it.
func (j *repoJob) bot(base, commit string) incident.Bot {
	bot := incident.Bot{
		Forge: j.repo.Client, Base: base, Commit: commit, DryRun: j.DryRun,
		Diagnose: j.branches.At(base, commit), At: j.branches.At, Observe: j.observe,
	}
	if j.repo.MayCheck {
		bot.Checks = j.repo.Client
	}
	return bot
}

func (j *repoJob) observe(ctx context.Context, reported []model.Evidence) incident.Query {
	found := j.verified(ctx, reported)
	return incident.Query{Evidence: found.Apps, Snapshot: found.Snapshot}
}

// configuredBot works on the head of a branch, with the settings of the default branch.
func (j *repoJob) configuredBot(ctx context.Context, branch string) (incident.Bot, config.Bot, error) {
	head, err := j.repo.Head(ctx, j.repo.DefaultBranch)
	if err != nil {
		return incident.Bot{}, config.Bot{}, err
	}
	settings, err := j.settings(ctx, head)
	if err == nil && branch != j.repo.DefaultBranch {
		head, err = j.repo.Head(ctx, branch)
	}
	bot := j.bot(branch, head)
	bot.Configure(settings)
	return bot, settings, err
}

// updateWatches copies from GitHub which apps our pull requests wait to hear of.
func (j *repoJob) updateWatches(ctx context.Context, bot incident.Bot) error {
	watches, err := bot.Watched(ctx)
	if err != nil {
		return err
	}
	repo := j.Repo
	repo.Name = j.repo.Name()
	return j.Index.SetWatches(ctx, repo, watches)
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
	bot, settings, err := j.configuredBot(ctx, j.repo.DefaultBranch)
	if err != nil {
		return queue.Result{}, err
	}
	if reason, err := reasonToIgnore(settings); reason != "" || err != nil {
		return queue.Result{Outcome: ignored, Reason: reason}, err
	}
	query := j.observe(ctx, j.Evidence)
	result, err := bot.Handle(ctx, incident.Trigger{Query: query, Issue: j.Number})
	hasPull := slices.ContainsFunc(result.Outcomes, func(o incident.Outcome) bool { return o.Number != 0 })
	if err == nil && (hasPull || j.job.Kind == task.Follow) {
		err = j.updateWatches(ctx, bot)
	}
	switch {
	case len(result.Outcomes) > 0:
		return summarise(result), err
	case !model.AnyStuck(query.Evidence):
		return queue.Result{Outcome: recovered, Reason: "The evidence shows no stuck app."}, err
	case result.Report == nil:
		return queue.Result{Outcome: unknownApp, Reason: "The repo doesn't define the app."}, err
	default:
		return queue.Result{Outcome: noFault, Reason: "Nothing in the repo explains it."}, err
	}
}

func (j *repoJob) push(ctx context.Context) (queue.Result, error) {
	bot, _, err := j.configuredBot(ctx, cmp.Or(j.Base, j.repo.DefaultBranch))
	if err != nil {
		return queue.Result{}, err
	}
	// The watches come first too, since a merged fix may take effect while the other pull requests are diagnosed.
	if err := j.updateWatches(ctx, bot); err != nil {
		return queue.Result{}, err
	}
	result, err := bot.Refresh(ctx)
	if err == nil && (result.Has(incident.Opened) || result.Has(incident.Closed)) {
		err = j.updateWatches(ctx, bot)
	}
	if err == nil {
		err = j.SubmitWatch(ctx)
	}
	if len(result.Outcomes) == 0 {
		return queue.Result{Outcome: ignored, Reason: "None of our pull requests is open."}, err
	}
	return summarise(result), err
}

func (j *repoJob) command(ctx context.Context) (queue.Result, error) {
	if allowed, err := j.repo.CanWrite(ctx, j.Sender); !allowed || err != nil {
		return queue.Result{Outcome: ignored, Reason: j.Sender + " has no write access."}, err
	}
	command := incident.Command{Word: j.Command, Comment: j.Comment, Number: j.Number, OnPull: j.OnPull}
	bot, _, err := j.configuredBot(ctx, j.repo.DefaultBranch)
	result := &incident.Result{}
	if err == nil {
		result, err = bot.Obey(ctx, command)
	}
	if causedByRepo(err) {
		err = cmp.Or(j.bot(j.repo.DefaultBranch, "").ReplyWithFailure(ctx, command, err), err)
	}
	if len(result.Outcomes) == 0 {
		return queue.Result{Outcome: answered, Reason: "Answered /syncmend " + j.Command + "."}, err
	}
	if err == nil {
		err = j.updateWatches(ctx, bot)
	}
	return summarise(result), err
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
	changes := []incident.State{incident.Opened, incident.Updated, incident.Closed, incident.NeedsAction}
	first := max(0, slices.IndexFunc(result.Outcomes, func(o incident.Outcome) bool {
		return slices.Contains(changes, o.State)
	}))
	return queue.Result{
		Outcome: string(result.Outcomes[first].State),
		Reason:  strings.Join(append(sentences, result.Warnings...), " "),
	}
}
