package githubtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"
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

	mu        sync.Mutex
	installed []*Repo
	grants    map[string]grant
	hook      hook
}

// grant is what an installation token may do.
type grant struct {
	// repos is empty for all that are installed.
	repos    []int64
	contents bool
}

// AddApp serves the App's routes and the archives, and accepts its tokens besides the usual ones.
func (s *Server) AddApp() *App {
	s.t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		s.t.Fatal(err)
	}
	a := &App{server: s, key: key, grants: map[string]grant{}}
	a.PrivateKey = pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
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
	s.Handle("POST /app/installations/{installation_id}/access_tokens", a.issueToken)
	s.Handle("GET /installation/repositories", a.listRepos)
	s.Handle("POST /app-manifests/{code}/conversions", a.convertManifest)
	a.serveDeliveries()
	s.serveArchives()
	return a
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
	case strings.HasPrefix(request.URL.Path, "/app"):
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
	var scope github.InstallationTokenOptions
	if !request.Decode(&scope) || request.PathValue("installation_id") != strconv.Itoa(InstallationID) {
		return notFound()
	}
	asked := grant{repos: scope.RepositoryIDs, contents: scope.Permissions == nil || scope.Permissions.Contents != nil}
	if asked.contents && len(asked.repos) != 1 {
		a.server.t.Errorf("a token was asked for that is not narrowed to one repository: %s", request.Data)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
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

// serveArchives serves what `git archive` makes, as GitHub does, from an address that must get no token.
func (s *Server) serveArchives() {
	s.Handle("GET "+repoRoute+"/tarball/{ref}", func(request *Request) Reply {
		link := fmt.Sprintf("%s/codeload/%s/%s?token=archive-link-secret", s.URL, request.Repo.Name, request.PathValue("ref"))
		return Reply{Status: http.StatusFound, Header: http.Header{"Location": {link}}}
	})
	s.Mux.HandleFunc("GET /codeload/{owner}/{repo}/{ref}", func(w http.ResponseWriter, request *http.Request) {
		if bearer(request) != "" {
			s.t.Error("a token followed the redirect to the archive")
		}
		repo := s.Repo(request.PathValue("owner") + "/" + request.PathValue("repo"))
		if repo == nil {
			http.NotFound(w, request)
			return
		}
		archive, err := repo.output("", nil, "archive", "--format=tar.gz", "--prefix=top/", "--end-of-options",
			request.PathValue("ref"))
		if err != nil {
			http.NotFound(w, request)
			return
		}
		_, _ = w.Write([]byte(archive))
	})
}
