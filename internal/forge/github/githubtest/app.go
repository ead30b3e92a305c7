package githubtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// The stand-in's one App, and its one installation.
const (
	AppID            = 4711
	AppBot           = "syncmend[bot]"
	AppWebhookSecret = "webhook-secret-of-the-stand-in"
	InstallationID   = 42
	// ManifestCode is the code for which the App's credentials are handed out.
	ManifestCode = "code-from-the-browser"
)

// App is a GitHub App. It starts out installed on no repository.
type App struct {
	// PrivateKey is in PEM form.
	PrivateKey []byte

	server *Server
	key    *rsa.PrivateKey

	mu          sync.Mutex
	installed   []*Repo
	grants      map[string]grant
	hook        hook
	permissions map[string]string
	events      []string
}

// grant is what an installation token may do.
type grant struct {
	// repos is empty for all that are installed.
	repos            []int64
	contents, checks bool
}

// AddApp serves the App's routes, and accepts its tokens besides the usual ones.
func (s *Server) AddApp() *App {
	s.t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		s.t.Fatal(err)
	}
	a := &App{server: s, key: key, grants: map[string]grant{}}
	a.PrivateKey = pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	a.Accept(map[string]string{"checks": "write", "members": "read", "merge_queues": "read"},
		"check_run", "check_suite", "issue_comment", "merge_group")
	usual := s.Authorize
	s.Authorize = func(request *http.Request) (string, bool) {
		if a.accepts(request) {
			return AppBot, true
		}
		return usual(request)
	}
	s.Handle("GET /app", func(*Request) Reply {
		return Reply{Status: http.StatusOK, Body: JSON{"id": AppID, "slug": "syncmend"}}
	})
	s.Handle("GET /app/installations", func(request *Request) Reply {
		return s.Page(request, []JSON{{"id": InstallationID}})
	})
	s.Handle("GET /app/installations/{installation_id}", a.describeInstallation)
	s.Handle("GET "+repoRoute+"/installation", a.describeInstallation)
	s.Handle("POST /app/installations/{installation_id}/access_tokens", a.issueToken)
	s.Handle("GET /installation/repositories", a.listRepos)
	s.Handle("POST /app-manifests/{code}/conversions", a.convertManifest)
	a.serveDeliveries()
	a.serveChecks()
	return a
}

// Accept sets the installation's permissions and events: those of the first release, and these.
func (a *App) Accept(permissions map[string]string, events ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.permissions = map[string]string{"metadata": "read", "contents": "write", "issues": "write", "pull_requests": "write"}
	maps.Copy(a.permissions, permissions)
	a.events = append(events, "issues", "pull_request", "push", "repository", "repository_dispatch")
}

func (a *App) describeInstallation(request *Request) Reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	if request.Repo != nil && !slices.Contains(a.installed, request.Repo) {
		return notFound()
	}
	return Reply{Status: http.StatusOK, Body: JSON{"id": InstallationID, "permissions": a.permissions, "events": a.events}}
}

// Install adds repositories to the installation.
func (a *App) Install(repos ...*Repo) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.installed = append(a.installed, repos...)
}

// Uninstall takes a repository out of the installation, and out of the reach of its tokens.
func (a *App) Uninstall(repo *Repo) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.installed = slices.DeleteFunc(a.installed, func(r *Repo) bool { return r == repo })
}

// Rename gives a repository a new owner/name. The old one answers 404, the worst that a client can meet.
func (a *App) Rename(repo *Repo, name string) {
	repo.mu.Lock()
	defer repo.mu.Unlock()
	a.server.mu.Lock()
	defer a.server.mu.Unlock()
	delete(a.server.repos, strings.ToLower(repo.Name))
	repo.Name = name
	a.server.repos[strings.ToLower(name)] = repo
}

func bearer(request *http.Request) string {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	return token
}

func (a *App) accepts(request *http.Request) bool {
	switch {
	case strings.HasPrefix(request.URL.Path, "/app-manifests/"):
		return true
	case strings.HasPrefix(request.URL.Path, "/app"), strings.HasSuffix(request.URL.Path, "/installation"):
		var claims jwt.RegisteredClaims
		_, err := jwt.ParseWithClaims(bearer(request), &claims, func(*jwt.Token) (any, error) {
			return &a.key.PublicKey, nil
		})
		return err == nil && claims.Issuer == strconv.Itoa(AppID)
	}
	grant, reached := a.reach(request)
	if request.PathValue("repo") == "" {
		return grant != nil
	}
	// An unknown repository is let through to its 404.
	repo := a.server.Repo(request.PathValue("owner") + "/" + request.PathValue("repo"))
	return grant != nil && grant.contents && (repo == nil || slices.Contains(reached, repo))
}

func (a *App) reach(request *http.Request) (*grant, []*Repo) {
	a.mu.Lock()
	defer a.mu.Unlock()
	grant, ok := a.grants[bearer(request)]
	if !ok {
		return nil, nil
	}
	return &grant, slices.DeleteFunc(slices.Clone(a.installed), func(repo *Repo) bool {
		return len(grant.repos) > 0 && !slices.Contains(grant.repos, repo.ID)
	})
}

// issueToken fails the test if a token could read more than one repository.
func (a *App) issueToken(request *Request) Reply {
	var scope struct {
		RepositoryIDs []int64 `json:"repository_ids"`
		Permissions   map[string]string
	}
	if !request.Decode(&scope) || request.PathValue("installation_id") != strconv.Itoa(InstallationID) {
		return notFound()
	}
	asked := grant{repos: scope.RepositoryIDs, contents: scope.Permissions == nil || scope.Permissions["contents"] != ""}
	asked.checks = scope.Permissions["checks"] == "write"
	if asked.contents && len(asked.repos) != 1 {
		a.server.t.Errorf("a token was asked for that is not narrowed to one repository: %s", request.Data)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for name, level := range scope.Permissions {
		if a.permissions[name] != level && a.permissions[name] != "write" {
			return Refuse(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
		}
	}
	for _, id := range asked.repos {
		if !slices.ContainsFunc(a.installed, func(repo *Repo) bool { return repo.ID == id }) {
			return Refuse(http.StatusUnprocessableEntity, "There is at least one repository that does not "+
				"exist or is not accessible to the parent installation.")
		}
	}
	token := fmt.Sprintf("ghs_%d_%s", AppID, rand.Text())
	a.grants[token] = asked
	return Reply{
		Status: http.StatusCreated,
		Body:   JSON{"token": token, "expires_at": time.Now().Add(time.Hour).UTC().Format(time.RFC3339)},
	}
}

func (a *App) listRepos(request *Request) Reply {
	_, reached := a.reach(request.Request)
	var repos []JSON
	for _, repo := range reached {
		repo.mu.Lock()
		described := repo.Describe()
		described["archived"] = repo.rules.Archived
		described["pushed_at"] = time.Unix(1_800_000_000+repo.clock.Load(), 0).UTC().Format(time.RFC3339)
		repo.mu.Unlock()
		repos = append(repos, described)
	}
	reply := a.server.Page(request, repos)
	reply.Body = JSON{"total_count": len(repos), "repositories": reply.Body}
	return reply
}

func (a *App) convertManifest(request *Request) Reply {
	if request.PathValue("code") != ManifestCode {
		return notFound()
	}
	return Reply{Status: http.StatusCreated, Body: JSON{
		"id":             AppID,
		"slug":           "syncmend",
		"html_url":       WebURL + "/apps/syncmend",
		"pem":            string(a.PrivateKey),
		"webhook_secret": AppWebhookSecret,
	}}
}
