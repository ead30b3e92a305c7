package github

import (
	"context"
	"errors"
	"fmt"
	"slices"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
)

// Comments lists the comments on an issue or a pull request, oldest first.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	all, err := allPages(func(page gogithub.ListOptions) ([]*gogithub.IssueComment, *gogithub.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.name, number, &gogithub.IssueListCommentsOptions{ListOptions: page})
	})
	var comments []forge.Comment
	for _, comment := range all {
		comments = append(comments, commentOf(comment))
	}
	return comments, Failed(fmt.Sprintf("read the comments on #%d", number), err)
}

func commentOf(comment *gogithub.IssueComment) forge.Comment {
	return forge.Comment{ID: comment.GetID(), Author: userOf(comment.GetUser()), Body: comment.GetBody()}
}

// CreateComment adds a comment. After a failure it looks whether the comment arrived before it tries again.
func (c *Client) CreateComment(ctx context.Context, number int, body string) (forge.Comment, error) {
	once := context.WithValue(ctx, notRepeatable{}, true)
	for attempt := 1; ; attempt++ {
		made, _, err := c.api.Issues.CreateComment(once, c.owner, c.name, number, &gogithub.IssueComment{Body: &body})
		err = Failed(fmt.Sprintf("comment on #%d", number), err)
		if _, limited := errors.AsType[*forge.RateLimitError](err); limited || !temporary(err) || attempt == maxAttempts {
			return commentOf(made), err
		}
		if err := c.sleep(ctx, backoff(attempt)); err != nil {
			return forge.Comment{}, err
		}
		comments, err := c.Comments(ctx, number)
		if err != nil {
			return forge.Comment{}, err
		}
		for _, comment := range slices.Backward(comments) {
			if comment.Body == body {
				return comment, nil
			}
		}
	}
}

// Acknowledge reacts to a comment.
func (c *Client) Acknowledge(ctx context.Context, id int64) error {
	_, _, err := c.api.Reactions.CreateIssueCommentReaction(ctx, c.owner, c.name, id, "eyes")
	return Failed("react to a comment", err)
}

// EditComment replaces a comment's body.
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := c.api.Issues.EditComment(ctx, c.owner, c.name, id, &gogithub.IssueComment{Body: &body})
	return Failed("edit a comment", err)
}

// DeleteComment removes a comment, unless it is gone already.
func (c *Client) DeleteComment(ctx context.Context, id int64) error {
	_, err := c.api.Issues.DeleteComment(ctx, c.owner, c.name, id)
	if errors.Is(err, forge.ErrNotFound) {
		return nil
	}
	return Failed("delete a comment", err)
}
