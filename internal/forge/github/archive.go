package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	gogithub "github.com/google/go-github/v62/github"
)

// Archive downloads a commit as a gzipped tar file.
func (c *Client) Archive(ctx context.Context, commit string) (io.ReadCloser, error) {
	at := &gogithub.RepositoryContentGetOptions{Ref: commit}
	link, _, err := c.api.Repositories.GetArchiveLink(ctx, c.owner, c.name, gogithub.Tarball, at, 1)
	if err != nil {
		return nil, err
	}
	// The link is on another host and carries a credential of its own, which must stay out of messages.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link.String(), nil)
	if err != nil {
		return nil, errors.New("GitHub's link to it is malformed")
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s: %w", link.Host, failure.Err)
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s answered %s", link.Host, response.Status)
	}
	return response.Body, nil
}
