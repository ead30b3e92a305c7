package incident

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

func (r *run) addOutcome(pull ownPull, state State, reason string) {
	r.result.Outcomes = append(r.result.Outcomes, outcomeOf(pull.Pull, state, reason))
}

// qualifiedName adds the namespace, without which the argocd command finds only the apps in Argo CD's own.
func qualifiedName(e model.Evidence) string {
	if !e.Detailed || e.AppNamespace == "argocd" {
		return e.App
	}
	return path.Join(e.AppNamespace, e.App)
}

func (r *run) askToTerminate(ctx context.Context, pull ownPull, e model.Evidence) error {
	command := argo.TerminateCommand(qualifiedName(e))
	r.addOutcome(pull, NeedsAction, "The sync of "+e.App+" still holds the commit from before the merge. Run: "+command)
	return r.say(ctx, pull.Number, stepComment(terminateComment, pull, e), func(p *page) {
		p.Add("**The sync of %s still holds the old commit.** It began before this was merged, and no new sync starts "+
			"while it runs. Terminate it:", code(e.App))
		p.fence("sh", command)
		p.Add("With automated sync, Argo CD then syncs the new commit. Otherwise run %s.",
			code(argo.SyncCommand(qualifiedName(e))))
	})
}

func (r *run) askToSync(ctx context.Context, pull ownPull, e model.Evidence) error {
	command := argo.SyncCommand(qualifiedName(e))
	r.addOutcome(pull, NeedsAction, "The fix is merged, but no sync of "+e.App+" has started since. Run: "+command)
	return r.say(ctx, pull.Number, stepComment(syncComment, pull, e), func(p *page) {
		p.Add("**No sync of %s has started since this was merged.** The last one failed, and Argo CD won't retry it. "+
			"Start one:", code(e.App))
		p.fence("sh", command)
	})
}

// stepComment gives each app that the pull request frees a comment of its own.
func stepComment(kind string, pull ownPull, e model.Evidence) string {
	if e.App == pull.App {
		return kind
	}
	return kind + "-" + digest(e.App)[:6]
}

// reportStillStuck tells each merged pull request what the new diagnosis of its app found.
func (r *run) reportStillStuck(ctx context.Context, all []stuckAfterMerge) error {
	for _, stuck := range all {
		e := stuck.evidence
		outcomes := slices.DeleteFunc(slices.Clone(r.result.Outcomes), func(o Outcome) bool {
			return o.Finding == nil || (o.Finding.App != e.App && !slices.Contains(o.Finding.Affects, e.App))
		})
		write := func(commit string) string {
			p := r.newPage(commit)
			p.Add("**%s is still stuck after this was merged,** so syncmend diagnosed it again.", code(e.App))
			p.outcomes(outcomes)
			if e.RetriesSpent && !e.Stale {
				p.Add("Its retries are spent, and Argo CD won't try this commit again. Once the cause is gone, run:")
				p.fence("sh", argo.SyncCommand(qualifiedName(e)))
			}
			return p.String()
		}
		err := r.post(ctx, comment{
			number: stuck.pull.Number, kind: stepComment(stuckComment, stuck.pull, e),
			stableText: write(""), body: func() string { return write(r.Commit) },
		})
		if err := r.warnIfClosed(stuck.pull.Number, err); err != nil {
			return err
		}
	}
	return nil
}

// reportRecovery says once that the pull request's own app is well. Commit is empty if the evidence names none.
func (r *run) reportRecovery(ctx context.Context, pull *ownPull, app, commit string) error {
	if app == pull.App {
		p := r.newPage(commit)
		if commit != "" {
			p.Add("**%s has recovered.** It is Synced and Healthy at %s, which has this change.",
				code(app), code(shortSHA(commit)))
		} else {
			p.Add("**%s has recovered.** It is Synced and Healthy since this was merged. "+
				"The report names no commit of this branch.", code(app))
		}
		said := comment{number: pull.Number, kind: recoveredComment, stableText: app, body: p.String}
		if err := r.warnIfClosed(pull.Number, r.post(ctx, said)); err != nil {
			return err
		}
		r.addOutcome(*pull, Recovered, app+" is Synced and Healthy after the merge.")
	}
	pull.Healthy = append(pull.Healthy, app)
	pull.recoveredNow = true
	return nil
}

// settleIssues closes the issues of the pull requests whose apps have just recovered, and records both. The record
// comes last, because it ends the watch.
func (r *run) settleIssues(ctx context.Context, pulls []ownPull) error {
	for _, pull := range pulls {
		if !pull.recoveredNow {
			continue
		}
		for _, number := range pull.Issues {
			settled, err := r.settleIssue(ctx, number, pull, pulls)
			if err != nil {
				return err
			}
			if settled {
				pull.Settled = append(pull.Settled, number)
			}
		}
		err := r.remember(ctx, pull.Number, func(m *marker) {
			m.Healthy = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Healthy, pull.Healthy))))
			m.Settled = pull.Settled
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// settleIssue closes an issue once every app that it tells of is well. One that a person then reopens stays open.
func (r *run) settleIssue(ctx context.Context, number int, pull ownPull, all []ownPull) (bool, error) {
	if r.DryRun || slices.Contains(pull.Settled, number) {
		return false, nil
	}
	var healthy, awaited []string
	for _, other := range all {
		if slices.Contains(other.Issues, number) && (other.Open || other.Merged) {
			healthy = append(healthy, other.Healthy...)
			awaited = append(awaited, other.App)
		}
	}
	issue, err := r.Forge.Issue(ctx, number)
	for _, e := range evidence.FromIssue(issue.Title, issue.Body) {
		if e.App != "" && !e.Recovered {
			awaited = append(awaited, e.App)
		}
	}
	allWell := !slices.ContainsFunc(awaited, func(app string) bool { return !slices.Contains(healthy, app) })
	if err == nil && allWell && issue.Open {
		err = r.Forge.CloseIssue(ctx, number)
	}
	if errors.Is(err, forge.ErrRefused) {
		r.warn("#%d was not closed: %v.", number, err)
		return false, nil
	}
	return allWell, err
}

// reportEarlyRecovery says once whether the fault will return, when an app is well without our open pull request.
func (r *run) reportEarlyRecovery(ctx context.Context, pull ownPull) error {
	wasStuck := len(pull.Query.Evidence) > 0 || pull.Partial
	if !wasStuck {
		return nil
	}
	told, err := r.ownComments(ctx, comment{number: pull.Number, kind: earlyComment})
	if err != nil || len(told) > 0 {
		return err
	}
	outcome, err := refusal(r.refreshOnItsBase(ctx, pull))
	switch {
	case errors.Is(err, ErrStale):
		outcome = Outcome{}
	case err != nil:
		return err
	case outcome.State == Closed:
		r.result.Outcomes = append(r.result.Outcomes, outcome)
		return nil
	}
	outlook := fmt.Sprintf("syncmend can't tell whether the fault is still on %s, so it may return.", code(pull.Base))
	if outcome.Finding != nil {
		outlook = fmt.Sprintf("The fault is still on %s. %s", code(pull.Base), outlookOf(outcome.Finding))
	}
	r.addOutcome(pull, Recovered, pull.App+" is Synced and Healthy, although its pull request is not merged.")
	return r.say(ctx, pull.Number, earlyComment, func(p *page) {
		p.Add("**%s is Synced and Healthy without this change.** %s", code(pull.App), outlook)
	})
}

func outlookOf(finding *model.Finding) string {
	switch finding.Verdict {
	case model.Blocks:
		return "It will return whenever the app is synced from nothing, as on a new cluster, so this is worth merging."
	case model.Latches:
		return "It will return whenever what the app waits for is slower than its retries, so this is worth merging."
	case model.Heals:
		return "It will return on a new cluster, and then pass by itself. Merging this is optional."
	default:
		return "Nothing in Git has changed its cause, so it can return at any sync."
	}
}
