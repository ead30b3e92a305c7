package ghapp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/server/task"
)

// Repo is a client for one repository, under the name that it has now.
type Repo struct {
	*forge.Client
	ID            int64
	DefaultBranch string
	// URL is the repository's web page.
	URL      string
	Archived bool

	api         *github.Client
	owner, name string
}

// Open returns a client whose token reaches that repository and no other.
func (a *App) Open(ctx context.Context, repo task.Repo) (*Repo, error) {
	login, err := a.Login(ctx)
	if err != nil {
		return nil, err
	}
	token, err := a.repoToken(ctx, repo)
	if err != nil {
		return nil, err
	}
	options := a.options(token)
	options.Login = login
	api, err := forge.NewAPI(options)
	if err != nil {
		return nil, err
	}
	// The old name of a renamed repository may be another's by now, so the token is asked what it reaches.
	reached, _, err := api.Apps.ListRepos(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("can't look up %s: %w", repo.Name, err)
	}
	for _, found := range reached.Repositories {
		if found.GetID() == repo.ID {
			client, err := forge.New(found.GetFullName(), options)
			return &Repo{
				Client: client, ID: repo.ID, DefaultBranch: found.GetDefaultBranch(), URL: found.GetHTMLURL(), Archived: found.GetArchived(),
				api: api, owner: found.GetOwner().GetLogin(), name: found.GetName(),
			}, err
		}
	}
	a.Forget(repo)
	return nil, fmt.Errorf("%w: %s is no longer part of the installation", ErrNoAccess, repo.Name)
}

// PullHead returns the commit at the head of someone else's open pull request, or else "".
func (r *Repo) PullHead(ctx context.Context, number int) (string, error) {
	pull, _, err := r.api.PullRequests.Get(ctx, r.owner, r.name, number)
	if err != nil {
		return "", fmt.Errorf("can't read pull request #%d: %w", number, err)
	}
	self, err := r.Login(ctx)
	if pull.GetState() != "open" || pull.GetUser().GetLogin() == self {
		return "", err
	}
	return pull.GetHead().GetSHA(), err
}

// Archive downloads a commit as a gzipped tar file.
func (r *Repo) Archive(ctx context.Context, commit string) (io.ReadCloser, error) {
	link, _, err := r.api.Repositories.GetArchiveLink(ctx, r.owner, r.name, github.Tarball, &github.RepositoryContentGetOptions{Ref: commit}, 1)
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
