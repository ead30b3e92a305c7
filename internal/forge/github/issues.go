package github

import (
	"context"
	"fmt"
	"net/http"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
)

// Issue reads an issue.
func (c *Client) Issue(ctx context.Context, number int) (forge.Issue, error) {
	issue, _, err := c.api.Issues.Get(ctx, c.owner, c.name, number)
	found := forge.Issue{Title: issue.GetTitle(), Body: issue.GetBody(), Open: issue.GetState() == "open"}
	return found, Failed(fmt.Sprintf("read issue #%d", number), err)
}

// CloseIssue closes an issue as completed.
func (c *Client) CloseIssue(ctx context.Context, number int) error {
	closed := &gogithub.IssueRequest{State: new("closed"), StateReason: new("completed")}
	_, _, err := c.api.Issues.Edit(ctx, c.owner, c.name, number, closed)
	return Failed(fmt.Sprintf("close issue #%d", number), err)
}

// AddLabels labels an issue or a pull request.
func (c *Client) AddLabels(ctx context.Context, number int, labels []string) error {
	path := fmt.Sprintf("repos/%s/issues/%d/labels", c.Name(), number)
	err := c.call(ctx, http.MethodPost, path, map[string][]string{"labels": labels}, nil)
	return Failed(fmt.Sprintf("label #%d", number), err)
}
