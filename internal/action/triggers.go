package action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/observe/live"
)

func (j *job) onIssue(ctx context.Context) error {
	issue := j.event.Issue
	isOurs := func(l label) bool { return strings.EqualFold(l.Name, j.settings.Label) }
	labelled := slices.ContainsFunc(issue.Labels, isOurs)
	if j.event.Action == "labeled" {
		labelled = isOurs(j.event.Label)
	}
	switch action := j.event.Action; {
	case !slices.Contains([]string{"labeled", "opened", "reopened", "edited"}, action):
		return ignored(fmt.Sprintf("syncmend doesn't act when an issue is %s.", cmp.Or(action, "unchanged")))
	case !labelled:
		return ignored(fmt.Sprintf("The issue was not given the label %s.", j.settings.Label))
	case issue.State == "closed":
		return ignored("The issue is closed.")
	}
	if err := j.requireWriter(ctx); err != nil {
		return err
	}
	found := evidence.ReadIssue(issue.Title, issue.Body)
	if len(found.Apps) == 0 {
		return ignored("The issue tells of no application.")
	}
	return j.handle(ctx, j.verified(ctx, found), issue.Number)
}

func (j *job) requireWriter(ctx context.Context) error {
	sender := j.event.Sender.Login
	if sender == "" {
		return j.event.malformed(errors.New("it has no sender"))
	}
	allowed, err := incident.Allowed(ctx, j.bot.Forge, sender, j.settings)
	if err != nil || allowed {
		return err
	}
	return ignored(fmt.Sprintf("%s has no write access, and is not a bot that bot.allowedBots or the "+
		"input allowed-bots names.", sender))
}

func (j *job) onDispatch(ctx context.Context) error {
	// GitHub takes a dispatch only from a token that may write, which for a bot is all that can be known.
	if sender := j.event.Sender; sender.Login != "" && sender.Type != "Bot" {
		if err := j.requireWriter(ctx); err != nil {
			return err
		}
	}
	var found evidence.Observed
	var err error
	if j.event.name == "workflow_dispatch" {
		app := cmp.Or(j.inputs.app, j.event.input("app"))
		found, err = typedEvidence(app, cmp.Or(j.inputs.evidence, j.event.input("evidence")))
	} else if found, err = evidence.ReadOne(bytes.NewReader(j.event.ClientPayload)); !namesApp(found.Apps) {
		err = j.event.malformed(errors.New(`its client_payload must name an application, as {"app": "NAME"} does`))
	}
	if err != nil {
		return err
	}
	return j.handle(ctx, j.verified(ctx, found), 0)
}

func namesApp(found []model.Evidence) bool {
	return slices.ContainsFunc(found, func(e model.Evidence) bool { return e.App != "" })
}

// typedEvidence gives nothing for two empty inputs, which asks for a scan of the whole repo.
func typedEvidence(app, text string) (evidence.Observed, error) {
	var found evidence.Observed
	if text != "" {
		var err error
		if found, err = evidence.ReadOne(strings.NewReader(text)); err != nil {
			return found, fmt.Errorf("the input evidence: %w", err)
		}
	}
	if app == "" {
		return found, nil
	}
	for i := range found.Apps {
		found.Apps[i].App = cmp.Or(found.Apps[i].App, app)
	}
	if !slices.ContainsFunc(found.Apps, func(e model.Evidence) bool { return e.App == app }) {
		found.Apps = append(found.Apps, model.Evidence{App: app})
	}
	return found, nil
}

func (j *job) liveOptions() live.Options {
	return live.Options{
		ArgoServer: j.inputs.argoServer, Token: cmp.Or(j.inputs.argoToken, j.Getenv("ARGOCD_AUTH_TOKEN")),
		CAFile: j.argoCAFile, StuckAfter: j.inputs.stuckAfter, Warn: j.runner.warn,
	}
}

// placeArgoCA takes the input argocd-ca as a certificate, or else as the path of one.
func (j *job) placeArgoCA() (err error) {
	switch given := j.inputs.argoCA; {
	case strings.Contains(given, "-----BEGIN"):
		j.argoCAFile, err = j.runner.file("argocd-ca-*.pem", func(file io.Writer) error {
			_, err := fmt.Fprintln(file, given)
			return err
		})
	case given == "" || filepath.IsAbs(given):
		j.argoCAFile = given
	default:
		j.argoCAFile = filepath.Join(j.Getenv("GITHUB_WORKSPACE"), given)
	}
	return err
}

// verified checks a report against Argo CD, if the workflow names a server.
func (j *job) verified(ctx context.Context, reported evidence.Observed) evidence.Observed {
	if j.inputs.argoServer == "" {
		return reported
	}
	found, err := live.Verify(ctx, j.liveOptions(), reported.Apps)
	found.Snapshot = model.MergeSnapshots(found.Snapshot, reported.Snapshot)
	if err != nil {
		j.runner.warn(fmt.Sprintf("Argo CD can't be asked, so the report alone is used: %v.", err))
	}
	return found
}

func (j *job) onSchedule(ctx context.Context) error {
	found, err := live.Survey(ctx, j.liveOptions())
	if err != nil {
		const need = "a scheduled run asks which apps are stuck, through the input argocd-server or a kubeconfig"
		return fmt.Errorf("%s: %w", need, err)
	}
	if model.AnyStuck(found.Apps) {
		return j.handle(ctx, found, 0)
	}
	followed := &incident.Result{}
	if len(found.Apps) > 0 {
		if followed, err = j.bot.Handle(ctx, incident.Trigger{Query: j.query(found)}); err != nil {
			return j.publish(followed, err)
		}
	}
	result, err := j.refreshed(ctx)
	result.Outcomes = append(followed.Outcomes, result.Outcomes...)
	result.Warnings = append(followed.Warnings, result.Warnings...)
	result.Markdown = followed.Markdown + "\n" + result.Markdown
	return j.publish(result, err)
}

// onClosed lets a waiting fix take the place of one of our pull requests.
func (j *job) onClosed(ctx context.Context) error {
	if pull := j.event.PullRequest; pull.fromFork() || !incident.IsOurBranch(pull.Head.Ref) {
		return ignored("The pull request is closed.")
	}
	repo, err := j.bot.Forge.Repo(ctx)
	if err != nil {
		return err
	}
	// The checkout may be the pull request's.
	j.bot.Base = cmp.Or(j.inputs.base, repo.DefaultBranch)
	j.bot.Worktree = ""
	if j.bot.Commit, err = j.bot.Forge.Head(ctx, j.bot.Base); err != nil {
		return err
	}
	return j.publish(j.refreshed(ctx))
}

func (j *job) onComment(ctx context.Context) error {
	command := incident.Command{
		Word: incident.CommandIn(j.event.Comment.Body), Comment: j.event.Comment.ID,
		Number: j.event.Issue.Number, OnPull: j.event.Issue.PullRequest != nil,
	}
	switch {
	case j.event.Action != "created" || command.Word == "":
		return ignored("The comment holds no new command for syncmend.")
	case j.event.Sender.Type == "Bot":
		return ignored("syncmend takes no command from a bot.")
	}
	if err := j.requireWriter(ctx); err != nil {
		return err
	}
	if command.OnPull {
		pull, err := j.bot.Forge.Pull(ctx, command.Number)
		if err != nil {
			return err
		}
		j.engine.Hosted = pull.Fork
	}
	result, err := j.bot.Obey(ctx, command)
	if err != nil {
		// Nobody looks at the log of a job that a comment started.
		_ = j.bot.ReplyWithFailure(ctx, command, err)
	}
	return j.publish(result, err)
}

func (j *job) onPush(ctx context.Context) error {
	branch := branchOf(cmp.Or(j.event.Ref, j.Getenv("GITHUB_REF")))
	otherBranch := j.inputs.base != "" && branch != j.inputs.base
	if branch == "" || j.event.Deleted || otherBranch {
		return ignored("The push is not to a branch that syncmend's pull requests go into.")
	}
	j.bot.Base = branch
	return j.publish(j.refreshed(ctx))
}

func (j *job) query(found evidence.Observed) incident.Query {
	return incident.Query{Evidence: found.Apps, Snapshot: found.Snapshot, Level: j.inputs.level}
}

func (j *job) handle(ctx context.Context, found evidence.Observed, issue int) error {
	return j.publish(j.bot.Handle(ctx, incident.Trigger{Query: j.query(found), Issue: issue}))
}

func (j *job) refreshed(ctx context.Context) (*incident.Result, error) {
	result, err := j.bot.Refresh(ctx)
	if errors.Is(err, incident.ErrStale) {
		j.runner.warn(fmt.Sprintf("The rest is left to the run for the newer commit: %v.", err))
		err = nil
	}
	return result, err
}
