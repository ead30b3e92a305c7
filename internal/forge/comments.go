package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v62/github"
)

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID     int64
	Author User
	Body   string
}

// Comments lists the comments on an issue or a pull request, oldest first.
func (c *Client) Comments(ctx context.Context, number int) ([]Comment, error) {
	all, err := allPages(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.name, number, &github.IssueListCommentsOptions{ListOptions: page})
	})
	var comments []Comment
	for _, comment := range all {
		comments = append(comments, Comment{ID: comment.GetID(), Author: userOf(comment.User), Body: comment.GetBody()})
	}
	return comments, failed(fmt.Sprintf("read the comments on #%d", number), err)
}

// CreateComment adds a comment. After a failure it looks whether the comment arrived before it tries again.
func (c *Client) CreateComment(ctx context.Context, number int, body string) error {
	once := context.WithValue(ctx, notRepeatable{}, true)
	for attempt := 1; ; attempt++ {
		_, _, err := c.api.Issues.CreateComment(once, c.owner, c.name, number, &github.IssueComment{Body: &body})
		err = failed(fmt.Sprintf("comment on #%d", number), err)
		if _, limited := errors.AsType[*RateLimitError](err); limited || !Temporary(err) || attempt == maxAttempts {
			return err
		}
		if err := c.sleep(ctx, backoff(attempt)); err != nil {
			return err
		}
		comments, err := c.Comments(ctx, number)
		if err != nil || slices.ContainsFunc(comments, func(comment Comment) bool { return comment.Body == body }) {
			return err
		}
	}
}

// EditComment replaces a comment's body.
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := c.api.Issues.EditComment(ctx, c.owner, c.name, id, &github.IssueComment{Body: &body})
	return failed("edit a comment", err)
}

// DeleteComment removes a comment, unless it is gone already.
func (c *Client) DeleteComment(ctx context.Context, id int64) error {
	_, err := c.api.Issues.DeleteComment(ctx, c.owner, c.name, id)
	if Status(err) == http.StatusNotFound {
		return nil
	}
	return failed("delete a comment", err)
}
