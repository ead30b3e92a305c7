package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github"
)

const (
	actionsCheck  = "Actions may open pull requests"
	actionsRemedy = `Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, ` +
		"General. If it is greyed out, the organization must allow it first."
)

func checkToken(ctx context.Context, opts Options) []Check {
	failed := func(detail, remedy string) []Check { return []Check{{"token", Failed, detail, remedy}} }
	if opts.Token == "" {
		return failed("GITHUB_TOKEN is not set",
			"Set it, as to what `gh auth token` prints. For the App, set SYNCMEND_APP_ID and SYNCMEND_PRIVATE_KEY_FILE.")
	}
	client, err := github.New(opts.Repository, github.Options{APIURL: opts.APIURL, Token: opts.Token})
	if err != nil {
		return failed(err.Error(), "Correct GITHUB_REPOSITORY or GITHUB_API_URL.")
	}
	repo, err := client.Repo(ctx)
	switch {
	case errors.Is(err, forge.ErrUnauthorized):
		return failed(err.Error(), "Make a new token, and put it in GITHUB_TOKEN.")
	case errors.Is(err, forge.ErrRefused):
		return failed(err.Error(), "Check the name in GITHUB_REPOSITORY, and give the token access to that repository.")
	case err != nil:
		return failed(err.Error(), "Check GITHUB_API_URL and the network.")
	}
	checks := []Check{{Name: "token", Status: Passed, Detail: "it reads " + repo.Name}}
	actions := checkActions(ctx, client)
	for _, right := range []github.Right{github.Contents, github.PullRequests, github.Issues} {
		allowed, err := client.MayWrite(ctx, right, repo)
		if errors.Is(err, forge.ErrPullsForbidden) {
			actions = Check{actionsCheck, Failed, "the setting is off", actionsRemedy}
			continue
		}
		checks = append(checks, checkOfRight(right, allowed, err))
	}
	return append(checks, actions)
}

func checkOfRight(right github.Right, allowed bool, err error) Check {
	name := fmt.Sprintf("%s: write", right)
	switch {
	case errors.Is(err, forge.ErrArchived):
		return Check{name, Failed, "the repository is archived", "Unarchive it under Settings, General."}
	case err != nil:
		return Check{name, Unknown, err.Error(), "Look at the token's permissions yourself."}
	case !allowed:
		return Check{name, Failed, "the token lacks it",
			fmt.Sprintf("Add `%s` to the job's permissions, or give it to the token and its user.", name)}
	default:
		return Check{Name: name, Status: Passed, Detail: "the token has it"}
	}
}

func checkActions(ctx context.Context, client *github.Client) Check {
	switch allowed, err := client.ActionsMayOpenPulls(ctx); {
	case errors.Is(err, forge.ErrRefused):
		return Check{actionsCheck, Unknown, "only an admin's token may read the setting", actionsRemedy}
	case err != nil:
		return Check{actionsCheck, Unknown, err.Error(), actionsRemedy}
	case !allowed:
		return Check{actionsCheck, Failed, "the setting is off", actionsRemedy}
	default:
		return Check{Name: actionsCheck, Status: Passed, Detail: "the setting is on"}
	}
}
