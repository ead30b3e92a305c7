package ghapp

import (
	"context"
	"fmt"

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
	// MayCheck is set if the installation has accepted the permission for check runs.
	MayCheck bool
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
	options := a.options(token.value)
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
				MayCheck:      token.mayCheck,
			}, err
		}
	}
	a.Forget(repo)
	return nil, fmt.Errorf("%w: %s is no longer part of the installation", ErrNoAccess, repo.Name)
}
