// Package forge is the part of GitHub's REST API that syncmend uses, for one repository, with retries and paging.
package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

const (
	defaultAPIURL  = "https://api.github.com"
	defaultMaxWait = 5 * time.Minute
	pageSize       = 100
	// maxPages ends a list that would not end.
	maxPages = 100
)

var repoName = regexp.MustCompile(`^([\w-][\w.-]*)/(\.*[\w-][\w.-]*)$`)

// Options says how to reach GitHub.
type Options struct {
	// APIURL is taken as it is, such as https://HOST/api/v3 for GitHub Enterprise Server. Empty means github.com.
	APIURL string
	// Token is sent to the host of APIURL only.
	Token string
	// Transport replaces the default one, and may add credentials of its own.
	Transport http.RoundTripper
	// Login is the account behind the credentials, if the caller knows it.
	Login string
	// MaxWait is the longest that one call waits for a rate limit to pass. Zero means five minutes.
	MaxWait time.Duration
	// Sleep replaces the pause before a retry.
	Sleep func(context.Context, time.Duration) error
}

// Client works on one repository. It is safe for concurrent use.
type Client struct {
	api         *github.Client
	owner, name string
	login       string
	sleep       func(context.Context, time.Duration) error
}

// New returns a client for a repository, given as owner/name.
func New(repo string, opts Options) (*Client, error) {
	parts := repoName.FindStringSubmatch(repo)
	if parts == nil {
		return nil, fmt.Errorf("the repository %q is not of the form owner/name", repo)
	}
	api, err := NewAPI(opts)
	if err != nil {
		return nil, err
	}
	return &Client{api: api, owner: parts[1], name: parts[2], login: opts.Login, sleep: opts.sleeper()}, nil
}

// NewAPI returns a plain go-github client that retries as a Client does.
func NewAPI(opts Options) (*github.Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(opts.APIURL, defaultAPIURL), "/") + "/")
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, fmt.Errorf("GitHub's API address must be an http or https URL, such as %s", defaultAPIURL)
	}
	api := github.NewClient(&http.Client{Transport: &transport{
		next:    cmp.Or(opts.Transport, http.DefaultTransport),
		base:    base,
		token:   strings.TrimSpace(opts.Token),
		maxWait: cmp.Or(opts.MaxWait, defaultMaxWait),
		sleep:   opts.sleeper(),
	}})
	api.BaseURL, api.UserAgent = base, "syncmend"
	return api, nil
}

func (o Options) sleeper() func(context.Context, time.Duration) error {
	if o.Sleep != nil {
		return o.Sleep
	}
	return sleep
}

// Repo is what GitHub says of a repository.
type Repo struct {
	// Name is owner/name as it is now, which differs from the client's after a rename.
	Name          string
	DefaultBranch string
	// URL is the repository's web page.
	URL      string
	Archived bool
}

// Name returns the repository as owner/name.
func (c *Client) Name() string { return c.owner + "/" + c.name }

// Repo reads the repository.
func (c *Client) Repo(ctx context.Context) (Repo, error) {
	repo, _, err := c.api.Repositories.Get(ctx, c.owner, c.name)
	if err != nil {
		return Repo{}, failed("read the repository "+c.Name(), err)
	}
	return Repo{
		Name:          cmp.Or(repo.GetFullName(), c.Name()),
		DefaultBranch: repo.GetDefaultBranch(),
		URL:           repo.GetHTMLURL(),
		Archived:      repo.GetArchived(),
	}, nil
}

// User is the author of a pull request or a comment.
type User struct {
	Login string
	Bot   bool
}

func userOf(user *github.User) User {
	return User{Login: user.GetLogin(), Bot: user.GetType() == "Bot"}
}

// Login returns the account behind the credentials. It is "" for an installation's token, which may not ask.
func (c *Client) Login(ctx context.Context) (string, error) {
	if c.login != "" {
		return c.login, nil
	}
	user, _, err := c.api.Users.Get(ctx, "")
	err = failed("read the token's user", err)
	if status := Status(err); status == http.StatusForbidden || status == http.StatusNotFound {
		return "", nil
	}
	return user.GetLogin(), err
}

// CanWrite reports whether a user may push to the repository.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(login))
	err = failed("read the permission of "+login, err)
	if Status(err) == http.StatusNotFound {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}

func allPages[T any](list func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	var all []T
	page := github.ListOptions{PerPage: pageSize}
	for range maxPages {
		items, response, err := list(page)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if page.Page = response.NextPage; page.Page == 0 {
			return all, nil
		}
	}
	return nil, fmt.Errorf("the list is longer than the limit of %d items", maxPages*pageSize)
}
