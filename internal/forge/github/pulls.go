package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
)

func pullOf(pull *gogithub.PullRequest) forge.Pull {
	return forge.Pull{
		Number:      pull.GetNumber(),
		URL:         pull.GetHTMLURL(),
		Title:       pull.GetTitle(),
		Body:        pull.GetBody(),
		Branch:      pull.GetHead().GetRef(),
		Base:        pull.GetBase().GetRef(),
		Head:        pull.GetHead().GetSHA(),
		Author:      userOf(pull.User),
		Draft:       pull.GetDraft(),
		Open:        pull.GetState() == "open",
		Merged:      pull.MergedAt != nil || pull.GetMerged(),
		Fork:        !strings.EqualFold(pull.GetHead().GetRepo().GetFullName(), pull.GetBase().GetRepo().GetFullName()),
		MergeCommit: pull.GetMergeCommitSHA(),
		MergedAt:    pull.GetMergedAt().Time,
		Conflicts:   pull.Mergeable != nil && !*pull.Mergeable,
	}
}

// OpenPulls lists the open pull requests that don't come from a fork, oldest first.
func (c *Client) OpenPulls(ctx context.Context) ([]forge.Pull, error) {
	pulls, err := c.pulls(ctx, "open", "")
	return slices.DeleteFunc(pulls, isFork), err
}

func isFork(pull forge.Pull) bool { return pull.Fork }

// OpenPullsAt implements forge.Pulls.
func (c *Client) OpenPullsAt(ctx context.Context, commit string) ([]forge.Pull, error) {
	pulls, err := c.pulls(ctx, "open", "")
	return slices.DeleteFunc(pulls, func(pull forge.Pull) bool { return pull.Head != commit }), err
}

// maxClosedPages bounds one look back, at 3,000 pull requests.
const maxClosedPages = 30

// ClosedPulls implements forge.Pulls.
func (c *Client) ClosedPulls(ctx context.Context, since time.Time) ([]forge.Pull, error) {
	var pulls []forge.Pull
	filter := &gogithub.PullRequestListOptions{State: "closed", Sort: "updated", Direction: "desc"}
	filter.PerPage = pageSize
	for range maxClosedPages {
		page, response, err := c.api.PullRequests.List(ctx, c.owner, c.name, filter)
		if err != nil {
			return nil, Failed("list the closed pull requests", err)
		}
		filter.Page = response.NextPage
		for _, pull := range page {
			if pull.GetUpdatedAt().Before(since) {
				filter.Page = 0
				break
			}
			pulls = append(pulls, pullOf(pull))
		}
		if filter.Page == 0 {
			break
		}
	}
	return slices.DeleteFunc(pulls, isFork), nil
}

// PullsFrom lists the pull requests of any state that come from one branch of the repository, oldest first.
func (c *Client) PullsFrom(ctx context.Context, repo forge.Repo, branch string) ([]forge.Pull, error) {
	owner, _, _ := strings.Cut(repo.Name, "/")
	pulls, err := c.pulls(ctx, "all", owner+":"+branch)
	return slices.DeleteFunc(pulls, isFork), err
}

func (c *Client) pulls(ctx context.Context, state, head string) ([]forge.Pull, error) {
	all, err := allPages(func(page gogithub.ListOptions) ([]*gogithub.PullRequest, *gogithub.Response, error) {
		return c.api.PullRequests.List(ctx, c.owner, c.name,
			&gogithub.PullRequestListOptions{State: state, Head: head, Sort: "created", Direction: "asc", ListOptions: page})
	})
	var pulls []forge.Pull
	for _, pull := range all {
		pulls = append(pulls, pullOf(pull))
	}
	return pulls, Failed("list the pull requests", err)
}

// Pull reads one pull request. GitHub works out in the background whether it conflicts.
func (c *Client) Pull(ctx context.Context, number int) (forge.Pull, error) {
	pull, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
	if err != nil {
		return forge.Pull{}, Failed(fmt.Sprintf("read pull request #%d", number), err)
	}
	return pullOf(pull), nil
}

// CreatePull opens a pull request. It fails with ErrExists if the branch has an open one.
func (c *Client) CreatePull(ctx context.Context, pull forge.Pull) (forge.Pull, error) {
	made, _, err := c.api.PullRequests.Create(ctx, c.owner, c.name, &gogithub.NewPullRequest{
		Title: &pull.Title, Body: &pull.Body, Head: &pull.Branch, Base: &pull.Base, Draft: &pull.Draft,
	})
	if err != nil {
		return forge.Pull{}, Failed("open a pull request", err)
	}
	return pullOf(made), nil
}

// EditPull sets a pull request's body, and its title unless that is empty.
func (c *Client) EditPull(ctx context.Context, number int, title, body string) error {
	edit := &gogithub.PullRequest{Body: &body}
	if title != "" {
		edit.Title = &title
	}
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.name, number, edit)
	return Failed(fmt.Sprintf("edit pull request #%d", number), err)
}

// ClosePull closes a pull request and sets its body, in one step.
func (c *Client) ClosePull(ctx context.Context, number int, body string) error {
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.name, number,
		&gogithub.PullRequest{Body: &body, State: new("closed")})
	return Failed(fmt.Sprintf("close pull request #%d", number), err)
}
