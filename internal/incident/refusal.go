package incident

import (
	"errors"

	"github.com/syncmend/syncmend/internal/forge"
)

// refusal turns an error that only a change of settings can cure into an outcome that names the setting.
func refusal(outcome Outcome, err error) (Outcome, error) {
	if reason := remedy(err); reason != "" {
		outcome.State = Refused
		outcome.Reason = reason
		return outcome, nil
	}
	return outcome, err
}

func remedy(err error) string {
	switch {
	case errors.Is(err, forge.ErrPullsForbidden):
		return `The branch is pushed, but this repository doesn't let Actions open pull requests. ` +
			`Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General, ` +
			`or open the pull request yourself.`
	case errors.Is(err, forge.ErrArchived):
		return "The repository is archived, so it is read-only."
	case errors.Is(err, forge.ErrRuleset):
		return "A ruleset or a branch protection refuses the branch. Exempt branches that start with " + branchPrefix +
			" under Settings, Rules (" + err.Error() + ")."
	case errors.Is(err, forge.ErrForbidden):
		return "The token may not write here. It needs contents: write, pull-requests: write and issues: write; " +
			"in a run for a fork's pull request it is always read-only (" + err.Error() + ")."
	default:
		return ""
	}
}
