package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/server/index"
)

// Command is the hidden subcommand that must call Serve.
const Command = "sandbox"

// The limits that a Sandbox has unless it says otherwise.
const (
	DefaultTimeout = 3 * time.Minute
	DefaultMemory  = 1 << 30
)

// maxReply is the most that is read from a child.
const maxReply = 64 << 20

// Sandbox starts one child for each call, and is safe for concurrent use.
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
	home, err := os.MkdirTemp(s.Dir, "job-")
	if err != nil {
		return reply{}, err
	}
	defer os.RemoveAll(home)
	order := request{
		Options: engine.Options{
			Dir: repo.Dir, RepoURLs: []string{repo.URL}, CacheDir: filepath.Join(s.Dir, "cache"),
			Offline: s.Offline, Hosted: true, AllowedNetworks: s.AllowedNetworks, Isolate: true,
			Branches: repo.Branches, Borrowed: repo.Borrowed,
		},
		Query: query, Memory: cmp.Or(s.Memory, DefaultMemory), Settings: map[string]string{"HOME": home, "TMPDIR": home},
	}
	if !s.NoRenderCache {
		order.Options.RenderCache = order.Options.CacheDir
	}
	// Fetching needs to find git and the certificate authorities.
	for _, name := range []string{"PATH", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		if value := os.Getenv(name); value != "" {
			order.Settings[name] = value
		}
	}
	timeout := cmp.Or(s.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		&Error{fmt.Sprintf("reading the repo was stopped at the time limit of %s", timeout)})
	defer cancel()
	answer, err := s.exchange(ctx, order)
	switch {
	case err == nil && answer.Passing:
		err = errors.New(answer.Failure)
	case err == nil && answer.Failure != "":
		err = &Error{answer.Failure}
	}
	return answer, err
}

func (s *Sandbox) exchange(ctx context.Context, order request) (answer reply, err error) {
	var crash worker.CrashLog
	child := exec.Command(s.Executable, Command)
	child.Env = []string{}
	child.Stderr = &crash
	child.WaitDelay = time.Second
	ownGroup(child)
	input, inErr := child.StdinPipe()
	output, outErr := child.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = child.Start()
	}
	if err != nil {
		return reply{}, fmt.Errorf("can't start a child process: %w", err)
	}
	lowerPriority(child.Process)
	spare := context.AfterFunc(ctx, func() { killGroup(child.Process) })
	limited := &io.LimitedReader{R: output, N: maxReply}
	// The input stays open: its end tells the child that the server is gone.
	if err = json.NewEncoder(input).Encode(order); err == nil {
		err = json.NewDecoder(limited).Decode(&answer)
	}
	spare()
	killGroup(child.Process)
	_ = child.Wait()
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		return reply{}, context.Cause(ctx)
	case limited.N == 0:
		return reply{}, &Error{fmt.Sprintf("the diagnosis is larger than the limit of %d MiB", maxReply>>20)}
	case crash.OutOfMemory():
		return reply{}, &Error{fmt.Sprintf("reading the repo was stopped at the memory limit of %d MiB", order.Memory>>20)}
	}
	return reply{}, fmt.Errorf("the child process died: %s", cmp.Or(crash.Line(), child.ProcessState.String()))
}
