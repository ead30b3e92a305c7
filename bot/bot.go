// Package bot takes an incident from its trigger to a draft pull request on GitHub: from a checkout with Run,
// as a GitHub Action with Action, and as a GitHub App with Serve.
package bot

import (
	"bytes"
	"context"
	"errors"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge/github"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/incident/explain"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/prompts"
)

// Options describes one incident.
type Options struct {
	// Dir is a checkout, or a folder in one. Its manifests must equal those of the base branch. It is only read.
	Dir string
	// Repository is owner/name.
	Repository string
	Token      string
	// APIURL is empty for github.com, or such as https://HOST/api/v3.
	APIURL string
	// Base is the branch that is checked out, and that pull requests go into. Empty means the default branch, from
	// which each fix goes to the branch that its app tracks.
	Base string

	// Evidence is an alert, an Application with its status, or an issue's text. Without it, all that blocks is patched.
	Evidence []byte
	// Issue is the number of the issue to answer, or 0.
	Issue int

	// Offline fetches no remote chart or repo.
	Offline bool
	// DryRun changes nothing on GitHub.
	DryRun bool
	// Explain, if given, adds a language model's paragraph to what is posted.
	Explain *prompts.Options
}

// Result is what Run did.
type Result struct {
	Outcomes []Outcome
	// Warnings tell of what went wrong without stopping the work.
	Warnings []string
	// Markdown sums up the incident for a reader.
	Markdown string
}

// Outcome is what became of one root cause.
type Outcome struct {
	// State is opened, updated, unchanged, closed, declined, taken-over, capped, refused, planned, advised,
	// recovered or needs-action.
	State  string
	Reason string
	// ID, App, Rule and Message are the finding's, and empty if the fault is gone.
	ID, App, Rule, Message string
	// Number and URL are the pull request's. Without one, URL may be a page from which a person can open it.
	Number int
	URL    string
}

// Run diagnoses the checkout, and sees to it that each root cause with a patch has its one draft pull request.
// It is safe to repeat, also after an error, when the result holds what was done so far. It renders in this process.
func Run(ctx context.Context, opts Options) (Result, error) {
	var result Result
	trigger := incident.Trigger{Issue: opts.Issue}
	if opts.Token == "" {
		return result, errors.New("a pull request needs a token")
	}
	client, err := github.New(opts.Repository, github.Options{APIURL: opts.APIURL, Token: opts.Token})
	if err != nil {
		return result, err
	}
	if opts.Evidence != nil {
		found, err := evidence.ReadOne(bytes.NewReader(opts.Evidence))
		if err != nil {
			return result, err
		}
		trigger.Evidence = found.Apps
		trigger.Snapshot = found.Snapshot
	}
	scan := engine.Options{Dir: opts.Dir, Offline: opts.Offline}
	bot, cleanUp, err := checkout.Bot(client, opts.Base, scan, repair.Fix)
	if err != nil {
		return result, err
	}
	defer cleanUp()
	bot.DryRun = opts.DryRun
	if opts.Explain != nil {
		bot.Explain = explain.With(*opts.Explain, func(warning string) { result.Warnings = append(result.Warnings, warning) })
	}
	done, err := bot.Handle(ctx, trigger)
	result.Warnings = append(result.Warnings, done.Warnings...)
	result.Markdown = done.Markdown
	for _, outcome := range done.Outcomes {
		result.Outcomes = append(result.Outcomes, outcomeOf(outcome))
	}
	return result, err
}

func outcomeOf(from incident.Outcome) Outcome {
	outcome := Outcome{State: string(from.State), Reason: from.Reason, Number: from.Number, URL: from.URL}
	if finding := from.Finding; finding != nil {
		outcome.ID = finding.ID
		outcome.App = finding.App
		outcome.Rule = finding.Rule
		outcome.Message = finding.Message
	}
	return outcome
}
