package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/server/index"
)

// Command is the hidden subcommand that must call Serve.
const Command = "sandbox"

// The limits that a Sandbox has unless it says otherwise.
const (
	DefaultTimeout = 3 * time.Minute
	DefaultMemory  = 1 << 30
)

// Sandbox gives each call a child to itself, and is safe for concurrent use.
type Sandbox struct {
	// Executable is the syncmend binary.
	Executable string
	// Dir holds the children's temporary files, the sources that they have fetched, and their renders.
	Dir             string
	Timeout         time.Duration
	Memory          int64
	Offline         bool
	NoRenderCache   bool
	AllowedNetworks []string
	// Standby may be nil, and then each call starts a child.
	Standby *Standby
}

// Checkout is a repository's files, and the URL by which Applications name it.
type Checkout struct {
	Dir, URL string
	// Branches and Borrowed are as in engine.Options.
	Branches remote.Branches
	Borrowed map[string][]byte
}

// Error is a failure that the repository causes, so that another try would meet it again.
type Error struct{ Reason string }

func (e *Error) Error() string { return e.Reason }

// request asks for a diagnosis, or without a Query for the list of apps.
type request struct {
	Options engine.Options
	Query   *incident.Query
	Memory  int64
	// Settings become the child's environment, which starts out empty.
	Settings map[string]string
}

type reply struct {
	Diagnosis *incident.Diagnosis
	Apps      []index.App
	Failure   string
	// Passing is set when the machine caused the failure, so that another try may succeed.
	Passing bool
}

// Diagnose answers a query. For a repository with no Application, the diagnosis has no report.
func (s *Sandbox) Diagnose(ctx context.Context, repo Checkout, query incident.Query) (*incident.Diagnosis, error) {
	answer, err := s.call(ctx, repo, &query)
	return answer.Diagnosis, err
}

// Apps lists the apps that a repository defines.
func (s *Sandbox) Apps(ctx context.Context, repo Checkout) ([]index.App, error) {
	answer, err := s.call(ctx, repo, nil)
	return answer.Apps, err
}

func (s *Sandbox) call(ctx context.Context, repo Checkout, query *incident.Query) (reply, error) {
	timeout := cmp.Or(s.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		&Error{fmt.Sprintf("reading the repo was stopped at the time limit of %s", timeout)})
	defer cancel()
	order := s.requestFor(repo, query)
	// A child that has answered before holds more memory than a new one, so its failure proves nothing.
	if child := s.Standby.take(repo); child != nil {
		if answer, err := s.exchange(ctx, child, order); err == nil || ctx.Err() != nil {
			return answer, err
		}
	}
	child, err := start(s.Executable, s.Dir, repo)
	if err != nil {
		return reply{}, err
	}
	return s.exchange(ctx, child, order)
}

func (s *Sandbox) requestFor(repo Checkout, query *incident.Query) request {
	order := request{
		Options: engine.Options{
			Dir: repo.Dir, RepoURLs: []string{repo.URL}, CacheDir: filepath.Join(s.Dir, "cache"),
			Offline: s.Offline, Hosted: true, AllowedNetworks: s.AllowedNetworks, Isolate: true,
			Branches: repo.Branches, Borrowed: repo.Borrowed,
		},
		Query: query, Memory: cmp.Or(s.Memory, DefaultMemory),
	}
	if !s.NoRenderCache {
		order.Options.RenderCache = order.Options.CacheDir
	}
	return order
}

// exchange leaves the child stopped, or on standby after a diagnosis.
func (s *Sandbox) exchange(ctx context.Context, child *process, order request) (reply, error) {
	answer, err := child.ask(ctx, order)
	switch {
	case err != nil:
		return reply{}, err
	case answer.Passing:
		err = errors.New(answer.Failure)
	case answer.Failure != "":
		err = &Error{answer.Failure}
	}
	if err == nil && order.Query != nil && !s.NoRenderCache {
		s.Standby.put(child)
	} else {
		child.stop()
	}
	return answer, err
}
