package ghapp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github"
)

// RequiredPermissions are those without which the App can't work in a repository.
func RequiredPermissions() map[string]string {
	return map[string]string{"metadata": "read", "contents": "write", "issues": "write", "pull_requests": "write"}
}

// Permissions returns all that a new App asks for. An older installation may not have accepted all of them.
func Permissions() map[string]string {
	all := map[string]string{"checks": "write", "members": "read", "merge_queues": "read"}
	maps.Copy(all, RequiredPermissions())
	return all
}

// Installation is what an account has accepted.
type Installation struct {
	Permissions map[string]string
	Events      []string
}

// Allows reports whether the installation has a permission at a level, read or write.
func (i Installation) Allows(permission, level string) bool {
	return i.Permissions[permission] == level || i.Permissions[permission] == "write"
}

// InstallationOn reads the installation that covers a repository, given as owner/name. It fails with
// forge.ErrNotFound if there is none.
func (a *App) InstallationOn(ctx context.Context, repo string) (Installation, error) {
	return a.readInstallation(ctx, "repos/"+repo+"/installation")
}

// readInstallation decodes by itself, since go-github v62 lacks some of the permissions.
func (a *App) readInstallation(ctx context.Context, path string) (Installation, error) {
	var installation Installation
	request, err := a.api.NewRequest(http.MethodGet, path, nil)
	if err == nil {
		_, err = a.api.Do(ctx, request, &installation)
	}
	return installation, github.Failed("read the App's installation", err)
}

// tokenPermissions leaves out what the installation has not accepted, because GitHub would then refuse the token whole.
func (a *App) tokenPermissions(ctx context.Context, id int64) (*gogithub.InstallationPermissions, error) {
	accepted, err := a.readInstallation(ctx, fmt.Sprint("app/installations/", id))
	if errors.Is(err, forge.ErrNotFound) {
		err = nil // asking for the token tells why
	}
	asked := &gogithub.InstallationPermissions{
		Metadata: new("read"), Contents: new("write"), Issues: new("write"), PullRequests: new("write"),
	}
	if accepted.Allows("checks", "write") {
		asked.Checks = new("write")
	}
	if accepted.Allows("members", "read") {
		asked.Members = new("read")
	}
	return asked, err
}
