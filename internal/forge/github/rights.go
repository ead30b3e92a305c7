package github

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
)

// Right is something that a token may be allowed to write, by GitHub's name for the permission.
type Right string

// The rights that the bot needs.
const (
	Contents     Right = "contents"
	PullRequests Right = "pull-requests"
	Issues       Right = "issues"
)

// MayWrite reports whether the token has a right. GitHub doesn't list a token's permissions, but it checks them before
// it reads a request. So MayWrite sends a request that can create nothing, and looks at why it is refused.
func (c *Client) MayWrite(ctx context.Context, right Right, repo forge.Repo) (bool, error) {
	var path string
	var body map[string]string
	switch right {
	case Contents:
		path = "git/refs"
		body = map[string]string{"ref": "refs/heads/" + repo.DefaultBranch, "sha": strings.Repeat("0", 40)}
	case PullRequests:
		path = "pulls"
		body = map[string]string{"title": "", "head": repo.DefaultBranch, "base": repo.DefaultBranch}
	case Issues:
		path = "issues"
		body = map[string]string{"title": ""}
	}
	err := c.call(ctx, http.MethodPost, "repos/"+c.Name()+"/"+path, body, nil)
	err = Failed("try the right to write "+string(right), err)
	answer, answered := errors.AsType[*apiError](err)
	switch {
	case errors.Is(err, forge.ErrPullsForbidden), errors.Is(err, forge.ErrArchived):
		return false, err
	case answered && answer.status == http.StatusUnprocessableEntity:
		return true, nil
	case errors.Is(err, forge.ErrForbidden), answered && answer.status == http.StatusNotFound:
		return false, nil // a person who may only read gets 404
	default:
		return false, err
	}
}

// ActionsMayOpenPulls reads "Allow GitHub Actions to create and approve pull requests". That takes an admin's token.
func (c *Client) ActionsMayOpenPulls(ctx context.Context) (bool, error) {
	setting, _, err := c.api.Repositories.GetDefaultWorkflowPermissions(ctx, c.owner, c.name)
	return setting.GetCanApprovePullRequestReviews(), Failed("read the settings for Actions", err)
}
