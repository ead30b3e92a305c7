package ghapp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge/github"
)

// minLife is how much of its hour a token must have left to be given to another job.
const minLife = 30 * time.Minute

// ErrNoAccess means that the App was uninstalled or suspended, or lost the repository or a permission.
var ErrNoAccess = errors.New("the App has no access")

type token struct {
	value    string
	expires  time.Time
	mayCheck bool
}

// repoToken returns a token for that repository alone. It goes by id, which survives a rename.
func (a *App) repoToken(ctx context.Context, repo Ref) (token, error) {
	repo.Name = ""
	a.mu.Lock()
	maps.DeleteFunc(a.tokens, func(_ Ref, t token) bool { return time.Until(t.expires) < minLife })
	kept, ok := a.tokens[repo]
	a.mu.Unlock()
	if ok {
		return kept, nil
	}
	permissions, err := a.tokenPermissions(ctx, repo.Installation)
	if err != nil {
		return token{}, err
	}
	scope := &gogithub.InstallationTokenOptions{RepositoryIDs: []int64{repo.ID}, Permissions: permissions}
	made, err := a.mint(ctx, repo.Installation, scope)
	if err != nil {
		return token{}, err
	}
	made.mayCheck = permissions.Checks != nil
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tokens[repo] = made
	return made, nil
}

// Forget drops a repository's token, so that the next Open asks GitHub whether the App still has access.
func (a *App) Forget(repo Ref) {
	repo.Name = ""
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.tokens, repo)
}

func (a *App) forgetInstallation(installation int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.tokens, func(repo Ref, _ token) bool { return repo.Installation == installation })
}

func (a *App) mint(ctx context.Context, installation int64, scope *gogithub.InstallationTokenOptions) (token, error) {
	retrying := a.anonymous.Client().Transport
	transport := ghinstallation.NewFromAppsTransport(a.signer(retrying), installation)
	transport.InstallationTokenOptions = scope
	value, err := transport.Token(ctx)
	if refusal, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refusal.Response != nil {
		return token{}, explainRefusal(installation, refusal.Response)
	}
	if err != nil {
		return token{}, err
	}
	expires, _, err := transport.Expiry()
	return token{value: value, expires: expires}, err
}

func explainRefusal(installation int64, response *http.Response) error {
	defer response.Body.Close()
	err := github.Failed(fmt.Sprint("get a token for installation ", installation), gogithub.CheckResponse(response))
	switch response.StatusCode {
	case http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity:
		return fmt.Errorf("%w: %w", ErrNoAccess, err)
	default:
		return err
	}
}
