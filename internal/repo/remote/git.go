package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/source/machine"
)

// git runs the git program in an empty bare repository of our own, so that no repo's hooks, filters or settings apply.
type git struct {
	dir     string
	env     []string
	network *network
	limits  limits
}

// newGit makes the repository. commit tells the object format.
func (f *Fetcher) newGit(ctx context.Context, dir, commit string) (*git, error) {
	g := &git{dir: dir, env: gitEnvironment(f.hosted, dir), network: f.network, limits: f.limits}
	args := []string{"init", "--quiet", "--bare", "--template="}
	if len(commit) == 64 {
		args = append(args, "--object-format=sha256")
	}
	_, err := g.output(ctx, args...)
	return g, err
}

func (g *git) remove() { _ = os.RemoveAll(g.dir) }

func gitEnvironment(hosted bool, dir string) []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(setting), "=")
		if hosted {
			return !slices.Contains([]string{
				"PATH", "SYSTEMROOT", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_EXEC_PATH",
			}, name)
		}
		// Under a git hook, these point at the user's own repository.
		return slices.Contains([]string{
			"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
			"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH",
			"GIT_DEFAULT_HASH",
		}, name)
	})
	protocols := "https:http:ssh:git"
	if hosted {
		protocols = "https:http"
		env = append(env, "HOME="+dir, "GIT_CONFIG_NOSYSTEM=1")
	}
	return append(env, "GIT_DIR="+dir, "GIT_ALLOW_PROTOCOL="+protocols, "LC_ALL=C",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
}

func (g *git) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "fetch.unpackLimit=1",
		"-c", "http.lowSpeedLimit=1", "-c", fmt.Sprint("http.lowSpeedTime=", answerTimeout.Seconds()),
	}, args...)...)
	cmd.Env = g.env
	cmd.WaitDelay = time.Second
	detach(cmd)
	return cmd
}

// gitError is git's own account of a failure.
type gitError struct{ stderr string }

func (e *gitError) Error() string {
	var first string
	for line := range strings.Lines(e.stderr) {
		line = strings.TrimSpace(line)
		isAside := strings.HasPrefix(strings.ToLower(line), "warning") || strings.HasPrefix(line, "hint")
		if !isAside {
			first = cmp.Or(first, line)
		}
	}
	if strings.Contains(e.stderr, "terminal prompts disabled") {
		return "the repo is private or absent, and git has no credentials for it"
	}
	return "git: " + strings.TrimPrefix(first[:min(len(first), 300)], "fatal: ")
}

// limitedBuffer fails a write past its limit, which ends the program that is writing.
type limitedBuffer struct {
	data bytes.Buffer
	err  error
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > MaxFileSize {
		b.err = fmt.Errorf("git's output is %w", tooLarge(MaxFileSize))
		return 0, b.err
	}
	return b.data.Write(p)
}

func (g *git) output(ctx context.Context, args ...string) ([]byte, error) {
	var stdout, stderr limitedBuffer
	cmd := g.command(ctx, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // an SSH control master keeps the pipes open
		return stdout.data.Bytes(), nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("this needs the git program, which is not on PATH")
	case exited && stdout.err == nil && stderr.err == nil && !cmd.ProcessState.Exited():
		return nil, &machine.Error{Err: fmt.Errorf("git was stopped: %w", err)}
	case exited:
		return nil, cmp.Or[error](stdout.err, &gitError{stderr.data.String()})
	}
	return nil, err
}

// runOnRemote runs a command that reaches a remote.
func (g *git) runOnRemote(ctx context.Context, remote gitRemote, command []string, refs ...string) ([]byte, error) {
	if err := g.network.checkUp(remote.address); err != nil {
		return nil, err
	}
	args := slices.Concat(command, []string{"--", remote.url}, refs)
	if g.network.guarded {
		return g.throughGuard(ctx, args)
	}
	if !strings.HasPrefix(remote.url, "http") {
		out, err := g.output(ctx, args...)
		return out, g.noteOutage(ctx, remote, err)
	}
	// After a redirect, git sends the headers that were set for the first host to the second. So they are dropped first.
	setting := func(text string) []string { return []string{"-c", "http." + configURL(remote.url) + "." + text} }
	out, err := g.output(ctx, slices.Concat(setting("followRedirects=false"), args)...)
	if failure, ok := errors.AsType[*gitError](err); ok && strings.Contains(failure.stderr, "returned error: 30") {
		out, err = g.output(ctx, slices.Concat(setting("extraHeader="), args)...)
	}
	return out, g.noteOutage(ctx, remote, err)
}

// configURL makes a URL fit to stand in the name of a setting.
func configURL(rawURL string) string { return strings.ReplaceAll(rawURL, "=", "%3D") }

func (g *git) noteOutage(ctx context.Context, remote gitRemote, err error) error {
	failure, ok := errors.AsType[*gitError](err)
	if !ok || ctx.Err() != nil {
		return err
	}
	for _, sign := range []string{"Could not resolve host", "unable to look up"} {
		if strings.Contains(failure.stderr, sign) {
			return g.network.markDown(remote.address, "its name doesn't resolve")
		}
	}
	for _, sign := range []string{
		"Failed to connect to", "ssh: connect to host", "unable to connect to", "Operation too slow",
		"Connection timed out",
	} {
		if strings.Contains(failure.stderr, sign) {
			return g.network.markDown(remote.address, "it doesn't answer")
		}
	}
	return err
}
