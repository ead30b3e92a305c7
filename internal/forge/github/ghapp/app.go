package ghapp

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"
	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github"
)

const (
	// maxWait is short because a job that waits out a rate limit in the queue holds no worker.
	maxWait  = 10 * time.Second
	pageSize = 100
)

// Ref names a repository that the App is installed on. Name is its owner/name when it was last seen.
type Ref struct {
	ID           int64
	Installation int64
	Name         string
}

// App is safe for concurrent use.
type App struct {
	id     int64
	key    *rsa.PrivateKey
	apiURL string
	// api calls as the App itself, and anonymous with no credentials.
	api, anonymous *gogithub.Client

	mu     sync.Mutex
	login  string
	tokens map[Ref]token
}

// New takes the App's private key in PEM form. It makes no call.
func New(id int64, privateKey []byte, apiURL string) (*App, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM(privateKey)
	if err != nil {
		return nil, errors.New("the App's private key is not an unencrypted RSA key in PEM form, as GitHub hands out")
	}
	a := &App{id: id, key: key, apiURL: apiURL, tokens: map[Ref]token{}}
	if a.anonymous, err = github.NewAPI(a.options("")); err != nil {
		return nil, err
	}
	signed := a.options("")
	signed.Transport = a.signer(http.DefaultTransport)
	a.api, err = github.NewAPI(signed)
	return a, err
}

func (a *App) options(token string) github.Options {
	return github.Options{APIURL: a.apiURL, Token: token, MaxWait: maxWait}
}

// signer returns a new transport each time, because ghinstallation writes to it when it fetches a token.
func (a *App) signer(next http.RoundTripper) *ghinstallation.AppsTransport {
	signer := ghinstallation.NewAppsTransportFromPrivateKey(next, a.id, a.key)
	signer.BaseURL = a.anonymous.BaseURL.String()
	return signer
}

// Login returns the name under which the App writes.
func (a *App) Login(ctx context.Context) (string, error) {
	a.mu.Lock()
	login := a.login
	a.mu.Unlock()
	if login != "" {
		return login, nil
	}
	app, _, err := a.api.Apps.Get(ctx, "")
	err = github.Failed("sign in as the App", err)
	if errors.Is(err, forge.ErrUnauthorized) || errors.Is(err, forge.ErrNotFound) {
		return "", fmt.Errorf("GitHub doesn't accept the App's id %d with its private key; check both, "+
			"and this machine's clock", a.id)
	}
	if err != nil {
		return "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.login = app.GetSlug() + "[bot]"
	return a.login, nil
}

// Installations lists the ids of the installations that aren't suspended.
func (a *App) Installations(ctx context.Context) ([]int64, error) {
	var ids []int64
	for page := 1; page != 0; {
		installations, response, err := a.api.Apps.ListInstallations(ctx,
			&gogithub.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, github.Failed("list the App's installations", err)
		}
		for _, installation := range installations {
			if installation.SuspendedAt == nil {
				ids = append(ids, installation.GetID())
			}
		}
		page = response.NextPage
	}
	return ids, nil
}

// Listed is a repository of an installation.
type Listed struct {
	Ref
	// Pushed is when any branch last changed.
	Pushed time.Time
}

// Repos lists an installation's repositories that aren't archived, with a token that can read nothing but their names.
func (a *App) Repos(ctx context.Context, installation int64) ([]Listed, error) {
	a.forgetInstallation(installation) // it may have accepted new permissions
	names := &gogithub.InstallationTokenOptions{Permissions: &gogithub.InstallationPermissions{Metadata: new("read")}}
	token, err := a.mint(ctx, installation, names)
	if err != nil {
		return nil, err
	}
	api, err := github.NewAPI(a.options(token.value))
	if err != nil {
		return nil, err
	}
	var repos []Listed
	for page := 1; page != 0; {
		list, response, err := api.Apps.ListRepos(ctx, &gogithub.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, github.Failed(fmt.Sprintf("list the repositories of installation %d", installation), err)
		}
		for _, repo := range list.Repositories {
			if !repo.GetArchived() {
				found := Ref{ID: repo.GetID(), Installation: installation, Name: repo.GetFullName()}
				repos = append(repos, Listed{Ref: found, Pushed: repo.GetPushedAt().Time})
			}
		}
		page = response.NextPage
	}
	return repos, nil
}
