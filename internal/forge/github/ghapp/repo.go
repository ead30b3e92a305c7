package ghapp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge/github"
)

// Repo is a client for one repository, under the name that it has now.
type Repo struct {
	*github.Client
	ID            int64
	DefaultBranch string
	// URL is the repository's web page.
	URL      string
	Archived bool

	api         *gogithub.Client
	owner, name string
}

// Open returns a client whose token reaches that repository and no other.
func (a *App) Open(ctx context.Context, repo Ref) (*Repo, error) {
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
	api, err := github.NewAPI(options)
	if err != nil {
		return nil, err
	}
	// The old name of a renamed repository may be another's by now, so the token is asked what it reaches.
	reached, _, err := api.Apps.ListRepos(ctx, nil)
	if err != nil {
		return nil, github.Failed("look up "+repo.Name, err)
	}
	for _, found := range reached.Repositories {
		if found.GetID() == repo.ID {
			client, err := github.New(found.GetFullName(), options)
			return &Repo{
				Client:        client,
				ID:            repo.ID,
				DefaultBranch: found.GetDefaultBranch(),
				URL:           found.GetHTMLURL(),
				Archived:      found.GetArchived(),
				api:           api,
				owner:         found.GetOwner().GetLogin(),
				name:          found.GetName(),
			}, err
		}
	}
	a.Forget(repo)
	return nil, fmt.Errorf("%w: %s is no longer part of the installation", ErrNoAccess, repo.Name)
}

// Archive downloads a commit as a gzipped tar file.
func (r *Repo) Archive(ctx context.Context, commit string) (io.ReadCloser, error) {
	at := &gogithub.RepositoryContentGetOptions{Ref: commit}
	link, _, err := r.api.Repositories.GetArchiveLink(ctx, r.owner, r.name, gogithub.Tarball, at, 1)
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
