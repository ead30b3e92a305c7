package forge

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/go-github/v62/github"
)

// MaxBody is the most characters that GitHub takes in the body of a pull request or a comment.
const MaxBody = 65536

// Pull is a pull request from a branch of the repository itself.
type Pull struct {
	Number       int
	URL          string
	Title, Body  string
	Branch, Base string
	Author       User
	Draft        bool
	Open, Merged bool
}

func pullOf(pull *github.PullRequest) Pull {
	return Pull{
		Number: pull.GetNumber(), URL: pull.GetHTMLURL(),
		Title: pull.GetTitle(), Body: pull.GetBody(),
		Branch: pull.GetHead().GetRef(), Base: pull.GetBase().GetRef(),
		Author: userOf(pull.User), Draft: pull.GetDraft(),
		Open: pull.GetState() == "open", Merged: pull.MergedAt != nil || pull.GetMerged(),
	}
}

// OpenPulls lists the open pull requests that don't come from a fork, oldest first.
func (c *Client) OpenPulls(ctx context.Context) ([]Pull, error) {
	return c.pulls(ctx, "open", "")
}

// PullsFrom lists the pull requests of any state that come from one branch of the repository, oldest first.
// The owner must be the repository's present one.
func (c *Client) PullsFrom(ctx context.Context, owner, branch string) ([]Pull, error) {
	return c.pulls(ctx, "all", owner+":"+branch)
}

func (c *Client) pulls(ctx context.Context, state, head string) ([]Pull, error) {
	all, err := allPages(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return c.api.PullRequests.List(ctx, c.owner, c.name,
			&github.PullRequestListOptions{State: state, Head: head, Sort: "created", Direction: "asc", ListOptions: page})
	})
	var pulls []Pull
	for _, pull := range all {
		if strings.EqualFold(pull.GetHead().GetRepo().GetFullName(), pull.GetBase().GetRepo().GetFullName()) {
			pulls = append(pulls, pullOf(pull))
		}
	}
	return pulls, failed("list the pull requests", err)
}

// Conflicts reports whether GitHub has found a pull request to conflict with its base. It works that out in the
// background, so false may also mean that it doesn't know yet.
func (c *Client) Conflicts(ctx context.Context, number int) (bool, error) {
	pull, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
	if err != nil {
		return false, failed(fmt.Sprintf("read pull request #%d", number), err)
	}
	return pull.Mergeable != nil && !*pull.Mergeable, nil
}

// CreatePull opens a pull request. It fails with ErrExists if the branch has an open one.
func (c *Client) CreatePull(ctx context.Context, pull Pull) (Pull, error) {
	made, _, err := c.api.PullRequests.Create(ctx, c.owner, c.name, &github.NewPullRequest{
		Title: &pull.Title, Body: &pull.Body, Head: &pull.Branch, Base: &pull.Base, Draft: &pull.Draft,
	})
	if err != nil {
		return Pull{}, failed("open a pull request", err)
	}
	return pullOf(made), nil
}

// EditPull sets a pull request's body, and its title unless that is empty.
func (c *Client) EditPull(ctx context.Context, number int, title, body string) error {
	edit := &github.PullRequest{Body: &body}
	if title != "" {
		edit.Title = &title
	}
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.name, number, edit)
	return failed(fmt.Sprintf("edit pull request #%d", number), err)
}

// ClosePull closes a pull request and sets its body, in one step.
func (c *Client) ClosePull(ctx context.Context, number int, body string) error {
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.name, number, &github.PullRequest{Body: &body, State: new("closed")})
	return failed(fmt.Sprintf("close pull request #%d", number), err)
}
