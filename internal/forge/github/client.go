package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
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
	api         *gogithub.Client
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

// NewAPI returns a plain go-github client that retries as a Client does. It is for package ghapp.
func NewAPI(opts Options) (*gogithub.Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(opts.APIURL, defaultAPIURL), "/") + "/")
	if err != nil || base.Host == "" || !slices.Contains([]string{"http", "https"}, base.Scheme) {
		return nil, fmt.Errorf("GitHub's API address must be an http or https URL, such as %s", defaultAPIURL)
	}
	api := gogithub.NewClient(&http.Client{Transport: &transport{
		next:    cmp.Or(opts.Transport, http.DefaultTransport),
		base:    base,
		token:   strings.TrimSpace(opts.Token),
		maxWait: cmp.Or(opts.MaxWait, defaultMaxWait),
		sleep:   opts.sleeper(),
	}})
	api.BaseURL = base
	api.UserAgent = "syncmend"
	return api, nil
}

func (o Options) sleeper() func(context.Context, time.Duration) error {
	if o.Sleep != nil {
		return o.Sleep
	}
	return sleep
}

var _ forge.Forge = (*Client)(nil)

// Name returns the repository as owner/name.
func (c *Client) Name() string { return c.owner + "/" + c.name }

// Repo reads the repository.
func (c *Client) Repo(ctx context.Context) (forge.Repo, error) {
	repo, _, err := c.api.Repositories.Get(ctx, c.owner, c.name)
	if err != nil {
		return forge.Repo{}, Failed("read the repository "+c.Name(), err)
	}
	return forge.Repo{
		Name:          cmp.Or(repo.GetFullName(), c.Name()),
		DefaultBranch: repo.GetDefaultBranch(),
		Links:         links(repo.GetHTMLURL()),
	}, nil
}

func userOf(user *gogithub.User) forge.User {
	return forge.User{Login: user.GetLogin(), Bot: user.GetType() == "Bot"}
}

// Login returns the account behind the credentials, or "" if GitHub won't tell.
func (c *Client) Login(ctx context.Context) (string, error) {
	if c.login != "" {
		return c.login, nil
	}
	user, _, err := c.api.Users.Get(ctx, "")
	err = Failed("read the token's user", err)
	if errors.Is(err, forge.ErrForbidden) || errors.Is(err, forge.ErrNotFound) {
		return c.botLogin(ctx)
	}
	return user.GetLogin(), err
}

// botLogin asks GraphQL, since the REST API doesn't tell an installation's token its name.
func (c *Client) botLogin(ctx context.Context) (string, error) {
	path := "graphql"
	if strings.HasSuffix(c.api.BaseURL.Path, "/api/v3/") {
		path = "../graphql"
	}
	var reply struct {
		Data struct{ Viewer struct{ Login string } }
	}
	err := c.call(ctx, http.MethodPost, path, map[string]string{"query": "{viewer {login}}"}, &reply)
	err = Failed("read the token's account", err)
	if errors.Is(err, forge.ErrRefused) {
		return "", nil
	}
	if reply.Data.Viewer.Login == "" {
		return "", err
	}
	return strings.TrimSuffix(reply.Data.Viewer.Login, "[bot]") + "[bot]", nil
}

// call is for a request that go-github has no method for.
func (c *Client) call(ctx context.Context, method, path string, body, reply any) error {
	request, err := c.api.NewRequest(method, path, body)
	if err == nil {
		_, err = c.api.Do(ctx, request, reply)
	}
	return err
}

// CanWrite reports whether a user may push to the repository.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(login))
	err = Failed("read the permission of "+login, err)
	if errors.Is(err, forge.ErrNotFound) {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}

func allPages[T any](list func(gogithub.ListOptions) ([]T, *gogithub.Response, error)) ([]T, error) {
	var all []T
	page := gogithub.ListOptions{PerPage: pageSize}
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
