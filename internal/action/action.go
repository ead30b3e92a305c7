package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge/github"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/incident/explain"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/rehearse"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/prompts"
)

// Options is what the Action gets from its process.
type Options struct {
	Getenv func(string) string
	// Log takes the job's log, with its workflow commands.
	Log     io.Writer
	Version string
	// DryRun and Explain switch on what the inputs of those names do.
	DryRun, Explain bool
	// Isolate is as in engine.Options.
	Isolate bool
}

// job is one run of the Action.
type job struct {
	Options
	runner runner
	inputs inputs
	event  event
	// argoCAFile holds the input argocd-ca.
	argoCAFile string

	// top is the checkout, of which engine.Dir is a part.
	top      string
	engine   engine.Options
	settings config.Bot
	bot      incident.Bot
	repo     *checkout.Local
	// hasResult is set once the output result is written.
	hasResult bool
}

// Run handles the event that started the job, and returns the number of faults that a checked pull request adds.
// An error means that the bot could not do its work.
func Run(ctx context.Context, opts Options) (added int, err error) {
	j := &job{Options: opts, runner: runner{getenv: opts.Getenv, log: opts.Log}}
	if opts.Getenv("GITHUB_EVENT_NAME") == "" {
		return 0, errors.New("GITHUB_EVENT_NAME is not set: this command runs in a GitHub workflow; " +
			"elsewhere use `syncmend fix --pr`")
	}
	added, err = j.run(ctx)
	j.repo.Close()
	if reason, ok := errors.AsType[ignored](err); ok {
		j.runner.annotate("notice", model.Location{}, "", string(reason))
		return 0, j.runner.finish(map[string]string{"result": "ignored"}, "Nothing to do: "+plain(string(reason)))
	}
	if err != nil {
		j.runner.annotate("error", model.Location{}, "", err.Error())
		outputs := map[string]string{}
		if !j.hasResult {
			outputs["result"] = "failed"
		}
		_ = j.runner.finish(outputs, "**syncmend could not finish:** "+plain(err.Error()))
	}
	return added, err
}

// ignored ends a job that has nothing to do, with the reason.
type ignored string

func (i ignored) Error() string { return string(i) }

func (j *job) run(ctx context.Context) (int, error) {
	var err error
	if j.event, err = readEvent(j.Getenv); err != nil {
		return 0, err
	}
	if j.inputs, err = readInputs(j.Getenv); err != nil {
		return 0, err
	}
	if err := errors.Join(j.placeArgoCA(), j.openCheckout()); err != nil {
		return 0, err
	}
	if err := j.makeBot(); err != nil {
		return 0, err
	}
	switch j.event.name {
	case "issues":
		return 0, j.onIssue(ctx)
	case "repository_dispatch", "workflow_dispatch":
		return 0, j.onDispatch(ctx)
	case "schedule":
		return 0, j.onSchedule(ctx)
	case "push":
		return 0, j.onPush(ctx)
	case "pull_request", "pull_request_target":
		return j.onPullRequest(ctx)
	case "merge_group":
		return j.onMergeGroup(ctx)
	case "issue_comment":
		return 0, j.onComment(ctx)
	default:
		return 0, ignored(fmt.Sprintf("syncmend doesn't act on the event %s.", j.event.name))
	}
}

func (j *job) openCheckout() error {
	dir := j.inputs.path
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(j.Getenv("GITHUB_WORKSPACE"), cmp.Or(dir, "."))
	}
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return fmt.Errorf("there is no checkout in %s: put actions/checkout before this step, and check the input path", dir)
	}
	settings, err := checkout.Settings(dir)
	if err != nil {
		return err
	}
	j.settings = config.Bot{
		Label:        cmp.Or(j.inputs.label, settings.Label, incident.DefaultLabel),
		MaxOpenPRs:   cmp.Or(j.inputs.maxOpenPRs, settings.MaxOpenPRs),
		AllowedBots:  slices.Concat(j.inputs.allowedBots, settings.AllowedBots),
		PullRequests: settings.PullRequests,
	}
	j.engine = engine.Options{Dir: dir, Level: j.inputs.level, Offline: j.inputs.offline, Isolate: j.Isolate}
	j.keepRenders()
	j.top, j.bot.Folder, err = checkout.Top(dir)
	if workspace, _, _ := checkout.Top(j.Getenv("GITHUB_WORKSPACE")); j.bot.Folder == "." && remote.Head(j.top) == "" {
		// Without git on the runner, actions/checkout unpacks an archive into the workspace.
		if folder, err := filepath.Rel(workspace, j.top); err == nil && filepath.IsLocal(folder) {
			j.top = workspace
			j.bot.Folder = filepath.ToSlash(folder)
		}
	}
	return err
}

func (j *job) makeBot() error {
	token := cmp.Or(j.inputs.token, j.Getenv("GITHUB_TOKEN"))
	if token == "" {
		return errors.New("there is no token: set GITHUB_TOKEN, or the input token")
	}
	var err error
	access := github.Options{APIURL: j.Getenv("GITHUB_API_URL"), Token: token}
	if j.bot.Forge, err = github.New(j.Getenv("GITHUB_REPOSITORY"), access); err != nil {
		return fmt.Errorf("GITHUB_REPOSITORY or GITHUB_API_URL: %w", err)
	}
	if j.bot.Commit = remote.Head(j.top); j.bot.Commit == "" {
		j.bot.Worktree = j.engine.Dir
	}
	j.bot.Base = cmp.Or(j.inputs.base, branchOf(j.Getenv("GITHUB_REF")))
	j.bot.Configure(j.settings)
	j.bot.DryRun = j.DryRun || j.inputs.dryRun
	fix := repair.Fix
	if j.inputs.rehearse {
		// A rehearsal runs in a copy of this binary, which another program that embeds the Action can't serve.
		if !j.Isolate {
			return errors.New("the input rehearse works only with the syncmend binary")
		}
		fix = rehearse.Fixer(j.inputs.tools)
	}
	j.repo = checkout.Connect(&j.bot, &j.engine, fix, j.Getenv("RUNNER_TEMP"))
	j.repo.DefaultBranch = j.event.Repository.DefaultBranch
	j.bot.Observe = func(ctx context.Context, reported []model.Evidence) incident.Query {
		return j.query(j.verified(ctx, evidence.Observed{Apps: reported}))
	}
	if j.Explain || j.inputs.explain {
		if opts, err := prompts.FromEnv(j.Getenv); err != nil {
			j.runner.warn("There is no explanation: " + err.Error())
		} else {
			j.bot.Explain = explain.With(opts, j.runner.warn)
		}
	}
	return nil
}
