package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/model"
)

func (j *job) onPullRequest(ctx context.Context) (int, error) {
	pull := j.event.PullRequest
	if j.event.Action == "closed" {
		return 0, j.onClosed(ctx)
	}
	// A stranger's pull request must not fetch with the runner's credentials, or from its private network.
	j.engine.Hosted = pull.fromFork()
	j.bot.Commit = cmp.Or(j.bot.Commit, j.Getenv("GITHUB_SHA"))
	baseCommit, err := j.baseOfCheckout(ctx)
	if err != nil {
		return 0, err
	}
	change := incident.Change{Number: pull.Number, Branch: pull.Base.Ref, Head: pull.Head.SHA, Before: baseCommit}
	return j.check(ctx, change)
}

func (j *job) onMergeGroup(ctx context.Context) (int, error) {
	group := j.event.MergeGroup
	if j.event.Action != "checks_requested" {
		return 0, ignored("The merge group asks for no check.")
	}
	j.bot.Commit = cmp.Or(j.bot.Commit, j.Getenv("GITHUB_SHA"))
	if j.bot.Commit != group.HeadSHA {
		return 0, fmt.Errorf("the checkout is at %.7s, and not at the merge group's head %.7s", j.bot.Commit, group.HeadSHA)
	}
	j.bot.Base = "" // the workflow's branch is the queue's own, and may be gone by now
	return j.check(ctx, incident.Change{Branch: branchOf(group.BaseRef), Head: group.HeadSHA, Before: group.BaseSHA})
}

// check takes the checkout as the result of the change, and so as the branch that the change goes into.
func (j *job) check(ctx context.Context, change incident.Change) (int, error) {
	view, err := j.repo.View(ctx, change.Branch, j.engine.Dir)
	if err != nil {
		return 0, err
	}
	base, baseErr := j.scanBase(ctx, change)
	head, err := checkout.Diagnose(ctx, view.Into(j.engine), incident.Query{Base: base.Immutable})
	// What is wrong with the change itself comes first.
	if err := cmp.Or(err, baseErr); err != nil {
		return 0, err
	}
	check, err := j.bot.Check(ctx, change, base.Report, head.Report)
	for _, warning := range check.Warnings {
		j.runner.warn(warning)
	}
	if head.Unknown != "" {
		j.runner.warn("There is nothing to check: " + head.Unknown)
	}
	return check.Faults(), errors.Join(err, j.publishCheck(check, err))
}

// baseOfCheckout returns the commit from which the checkout differs by just the pull request. The event's own base may
// be older or newer than that, and would blame the pull request for other people's commits.
func (j *job) baseOfCheckout(ctx context.Context) (string, error) {
	pull := j.event.PullRequest
	head := pull.Head.SHA
	if j.bot.Commit == head {
		return j.bot.Forge.MergeBase(ctx, pull.Base.SHA, head)
	}
	parents, err := j.bot.Forge.Parents(ctx, j.bot.Commit)
	if err != nil {
		return "", err
	}
	if len(parents) != 2 || parents[1] != head {
		return "", fmt.Errorf("the checkout is at %.7s, "+
			"which is neither the pull request's head %.7s nor its merge commit", j.bot.Commit, head)
	}
	return parents[0], nil
}

// scanBase returns no report for a base without Applications.
func (j *job) scanBase(ctx context.Context, change incident.Change) (base incident.Diagnosis, err error) {
	commit := change.Before
	dir, err := os.MkdirTemp(j.Getenv("RUNNER_TEMP"), "syncmend-base-")
	if err != nil {
		return base, err
	}
	defer os.RemoveAll(dir)
	if err := j.copyAt(ctx, commit, dir); err != nil {
		return base, fmt.Errorf("rebuild the base commit %.7s: %w", commit, err)
	}
	folder := filepath.Join(dir, filepath.FromSlash(j.bot.Folder))
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return base, err
	}
	view, err := j.repo.View(ctx, change.Branch, folder)
	if err != nil {
		return base, err
	}
	result, err := engine.Scan(ctx, view.Into(j.engine))
	if _, badSettings := errors.AsType[*config.Error](err); badSettings {
		return base, ignored("There is nothing to compare with, as the base's settings are invalid: " + err.Error())
	}
	if checkout.IsUnknown(err) {
		return base, nil
	} else if err != nil {
		return base, fmt.Errorf("scan the base commit %.7s: %w", commit, err)
	}
	return incident.Diagnosis{Report: result.Report, Immutable: result.ImmutableValues()}, result.Tree.Close()
}

func (j *job) publishCheck(check *incident.CheckResult, failure error) error {
	outputs := map[string]string{"result": "passed"}
	if check.Faults() > 0 {
		outputs["result"] = "faults-added"
	}
	if failure != nil {
		outputs["result"] = "failed"
	}
	err := j.publishReport(check.Report, outputs)
	for _, finding := range fromTop(check.Report, j.bot.Folder).Findings {
		j.runner.annotate("error", finding.Location, finding.App+": "+finding.Rule, finding.Message)
	}
	for _, app := range check.Broken {
		j.runner.annotate("error", model.Location{}, app.Name, app.Name+" no longer renders: "+app.Reason)
	}
	j.hasResult = err == nil
	return errors.Join(err, j.runner.finish(outputs, check.Markdown))
}
