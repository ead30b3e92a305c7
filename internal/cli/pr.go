package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// prFlags are the flags of `fix --pr`.
type prFlags struct {
	base string
}

func (p *prFlags) add(cmd *cobra.Command) {
	cmd.Flags().Bool("pr", false, "open or update a draft pull request, and leave the work tree alone")
	cmd.Flags().StringVar(&p.base, "base", "",
		"with --pr, the `BRANCH` to merge into (default: the repository's default branch)")
}

func (p *prFlags) run(cmd *cobra.Command, opts engine.Options, mend checkout.Fixer, flags *reportFlags) error {
	client, err := githubClient(opts.Dir)
	if err != nil {
		return err
	}
	result, err := withProgress(cmd, opts, func(ctx context.Context, opts engine.Options) (*incident.Result, error) {
		bot, cleanUp, err := checkout.Bot(client, p.base, opts, mend)
		if err != nil {
			return nil, err
		}
		defer cleanUp()
		bot.Explain = explainer(cmd)
		query := incident.Query{
			Evidence: opts.Evidence, Snapshot: opts.Snapshot, Apps: opts.Apps, Level: opts.Level, Roots: opts.Roots,
		}
		return bot.Handle(ctx, incident.Trigger{Query: query})
	})
	switch {
	case result == nil, result.Report == nil && err != nil:
		return err
	case result.Unknown != "":
		return errors.New(result.Unknown)
	case result.Report == nil:
		return printFollowUp(cmd, result)
	}
	// The diff is printed also when GitHub refuses it.
	if err := errors.Join(printFrom(cmd, opts.Dir, result, flags), printOutcomes(cmd, result), err); err != nil {
		return err
	}
	if result.Has(incident.NeedsAction) {
		return errFindings
	}
	heldBack := result.Has(incident.Capped) || result.Has(incident.Declined) || result.Has(incident.TakenOver)
	return flags.outcome(cmd, result.Report, !heldBack)
}

// printFollowUp is for evidence that needed no diagnosis.
func printFollowUp(cmd *cobra.Command, result *incident.Result) error {
	if len(result.Outcomes) == 0 {
		fmt.Fprint(cmd.ErrOrStderr(), result.Markdown)
	}
	err := printOutcomes(cmd, result)
	if err == nil && result.Has(incident.NeedsAction) {
		return errFindings
	}
	return err
}

func printFrom(cmd *cobra.Command, dir string, result *incident.Result, flags *reportFlags) error {
	if result.OnOtherBranch {
		return flags.print(cmd, result.Report, nil)
	}
	tree, err := source.Open(dir)
	if err != nil {
		return err
	}
	defer tree.Close()
	return flags.print(cmd, result.Report, tree)
}

// printOutcomes returns what GitHub refused.
func printOutcomes(cmd *cobra.Command, result *incident.Result) error {
	var refusals []error
	for _, warning := range result.Warnings {
		warn(cmd, warning)
	}
	for _, outcome := range result.Outcomes {
		if outcome.State == incident.Refused {
			refusals = append(refusals, errors.New(outcome.String()))
		} else {
			fmt.Fprintln(cmd.ErrOrStderr(), escape.Terminal(outcome.String()))
		}
	}
	return errors.Join(refusals...)
}

func githubClient(dir string) (forge.Forge, error) {
	token := os.Getenv("GITHUB_TOKEN")
	if token == "" {
		return nil, errors.New("--pr needs a token in GITHUB_TOKEN that may write contents and pull requests, " +
			"such as `gh auth token` prints")
	}
	top, _, err := checkout.Top(dir)
	if err != nil {
		return nil, err
	}
	repository := cmp.Or(os.Getenv("GITHUB_REPOSITORY"), originOn(top, os.Getenv("GITHUB_API_URL")))
	if repository == "" {
		return nil, errors.New("--pr needs GITHUB_REPOSITORY, as owner/name, and for GitHub Enterprise also GITHUB_API_URL")
	}
	return github.New(repository, github.Options{APIURL: os.Getenv("GITHUB_API_URL"), Token: token})
}
