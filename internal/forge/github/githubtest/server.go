package githubtest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

const (
	// Token is accepted as an Action's token, which acts as Bot.
	Token = "ghs_standInToken"
	// Bot is the account behind Token.
	Bot = "github-actions[bot]"
	// WebURL is where the stand-in claims to have its web pages. Nothing is served there.
	WebURL = "https://github.example"
	// EnterprisePath is a prefix under which the API is served too, as GitHub Enterprise Server does.
	EnterprisePath = "/api/v3"

	userTokenPrefix = "ghp_"
)

// UserToken returns a personal token of a user.
func UserToken(login string) string { return userTokenPrefix + login }

// Server is the stand-in. Set its fields before the first call.
type Server struct {
	URL string
	// Mux takes routes that need no token, faults or validation. Handle adds those that do.
	Mux *http.ServeMux
	// Authorize names the account behind a request. The default knows Token and UserToken.
	Authorize func(*http.Request) (login string, ok bool)
	// PageSize, if set, caps a page of a list below what the client asks for.
	PageSize int
	// TreeLimit, if set, is the number of entries at which a recursive tree is cut.
	TreeLimit int

	t   testing.TB
	git string

	mu          sync.Mutex
	repos       map[string]*Repo
	calls       []Call
	intercept   func(Call) Fault
	description *description
}

// JSON is an object in a reply.
type JSON = map[string]any

// Request is a call to a route.
type Request struct {
	*http.Request
	Login string
	// Repo is the repository in the route's {owner} and {repo}, if it has them. It is locked during the call.
	Repo *Repo
	Data []byte
}

// Reply is a route's answer. Body is sent as JSON.
type Reply struct {
	Status int
	Header http.Header
	Body   any
}

// New starts a stand-in with no repositories, and stops it when the test ends.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{
		Mux:       http.NewServeMux(),
		Authorize: authorize,
		t:         t,
		git:       testtool.Path(t, "git"),
		repos:     map[string]*Repo{},
	}
	s.serveAccounts()
	s.serveGit()
	s.servePulls()
	s.serveComments()
	s.serveIssues()
	s.serveReviews()
	s.serveArchives()
	s.Mux.Handle(EnterprisePath+"/", http.StripPrefix(EnterprisePath, s.Mux))
	// The repositories' folders must outlive the server, so their parent is made first.
	t.TempDir()
	server := httptest.NewServer(s.Mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func authorize(request *http.Request) (string, bool) {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if token == Token {
		return Bot, true
	}
	return strings.CutPrefix(token, userTokenPrefix)
}

// Refuse returns an error reply in GitHub's shape.
func Refuse(status int, message string) Reply {
	return Reply{Status: status, Body: JSON{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func invalid(resource, message string) Reply {
	reply := Refuse(http.StatusUnprocessableEntity, "Validation Failed")
	reply.Body.(JSON)["errors"] = []JSON{{"resource": resource, "code": "custom", "message": message}}
	return reply
}

func notFound() Reply { return Refuse(http.StatusNotFound, "Not Found") }

// Decode reads the request's JSON body, and reports whether it could.
func (r *Request) Decode(into any) bool { return json.Unmarshal(r.Data, into) == nil }

// Handle adds a route, given as for http.ServeMux, with a method.
func (s *Server) Handle(pattern string, handler func(*Request) Reply) {
	s.Mux.HandleFunc(pattern, func(w http.ResponseWriter, raw *http.Request) {
		data, err := io.ReadAll(raw.Body)
		if err != nil {
			return
		}
		request := &Request{Request: raw, Data: data}
		fault := s.record(request)
		var reply Reply
		if fault.Applied || !fault.strikes() {
			reply = s.conform(request, s.answer(request, handler))
		}
		if fault.Then != nil {
			fault.Then()
		}
		switch {
		case fault.Drop:
			panic(http.ErrAbortHandler)
		case fault.Status != 0:
			reply = fault.reply()
		}
		send(w, reply)
	})
}

func (s *Server) answer(request *Request, handler func(*Request) Reply) Reply {
	var known bool
	if request.Login, known = s.Authorize(request.Request); !known {
		return Refuse(http.StatusUnauthorized, "Bad credentials")
	}
	if request.PathValue("repo") == "" {
		return handler(request)
	}
	if request.Repo = s.Repo(request.PathValue("owner") + "/" + request.PathValue("repo")); request.Repo == nil {
		return notFound()
	}
	request.Repo.mu.Lock()
	defer request.Repo.mu.Unlock()
	switch rules := request.Repo.rules; {
	case request.Method == http.MethodGet:
	case rules.Archived:
		return Refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	case rules.ReadOnlyToken:
		return Refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return handler(request)
}

func send(w http.ResponseWriter, reply Reply) {
	maps.Copy(w.Header(), reply.Header)
	var body bytes.Buffer
	if reply.Body != nil {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		if err := json.NewEncoder(&body).Encode(reply.Body); err != nil {
			reply.Status = http.StatusInternalServerError
		}
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(body.Bytes())
}

// Repo returns a repository by owner/name, or nil.
func (s *Server) Repo(name string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repos[strings.ToLower(name)]
}

// Repos returns all repositories, sorted by name.
func (s *Server) Repos() []*Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.repos), func(a, b *Repo) int { return strings.Compare(a.Name, b.Name) })
}
