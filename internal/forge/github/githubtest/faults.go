package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// Call is one request that the stand-in received.
type Call struct {
	// Index counts calls from 0, since the last Intercept.
	Index  int
	Method string
	Path   string
	Body   string
}

func (c Call) String() string { return c.Method + " " + c.Path }

// Fault is what goes wrong with a call. The zero value lets it through.
type Fault struct {
	// Status, with Header and Message, is sent in place of the reply.
	Status  int
	Header  http.Header
	Message string
	// Drop cuts the connection in place of the reply.
	Drop bool
	// Applied lets the call take effect all the same, so that only the reply is lost.
	Applied bool
	// Then runs before anything is sent. It can kill the caller, or act as someone else on the repository.
	Then func()
}

func (f Fault) strikes() bool { return f.Status != 0 || f.Drop }

func (f Fault) reply() Reply {
	reply := Refuse(f.Status, cmp.Or(f.Message, http.StatusText(f.Status)))
	reply.Header = f.Header
	return reply
}

// Intercept has decide asked about every later call, perhaps from several goroutines, and forgets the earlier calls.
// Nil lets all through.
func (s *Server) Intercept(decide func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = decide
	s.calls = nil
}

// Calls returns the calls since the last Intercept.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Writes returns those of Calls that ask for a change.
func (s *Server) Writes() []Call {
	return slices.DeleteFunc(s.Calls(), func(call Call) bool {
		return call.Method == http.MethodGet || strings.HasSuffix(call.Path, graphQLPath)
	})
}

func (s *Server) record(request *Request) Fault {
	s.mu.Lock()
	call := Call{Index: len(s.calls), Method: request.Method, Path: request.URL.Path, Body: string(request.Data)}
	s.calls = append(s.calls, call)
	decide := s.intercept
	s.mu.Unlock()
	if decide == nil {
		return Fault{}
	}
	return decide(call)
}
