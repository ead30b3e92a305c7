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
	"time"

	"github.com/syncmend/syncmend/internal/repo/worker"
)

// maxReply is the most that is read from a child for one request.
const maxReply = 64 << 20

// process is the server's end of one child, which only ever reads one checkout.
type process struct {
	cmd    *exec.Cmd
	input  io.Writer
	output io.Reader
	crash  worker.CrashLog

	home     string
	checkout string
	started  time.Time
}

func start(executable, parentDir string, repo Checkout) (*process, error) {
	home, err := os.MkdirTemp(parentDir, "job-")
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(executable, Command), home: home, checkout: repo.key(), started: time.Now()}
	p.cmd.Env = []string{}
	p.cmd.Stderr = &p.crash
	p.cmd.WaitDelay = time.Second
	ownGroup(p.cmd)
	var inErr, outErr error
	p.input, inErr = p.cmd.StdinPipe()
	p.output, outErr = p.cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		_ = os.RemoveAll(home)
		return nil, fmt.Errorf("can't start a child process: %w", err)
	}
	lowerPriority(p.cmd.Process)
	return p, nil
}

func (p *process) settings() map[string]string {
	settings := map[string]string{"HOME": p.home, "TMPDIR": p.home}
	// Fetching needs to find git and the certificate authorities.
	for _, name := range []string{"PATH", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		if value := os.Getenv(name); value != "" {
			settings[name] = value
		}
	}
	return settings
}

// ask leaves the child stopped if it returns an error.
func (p *process) ask(ctx context.Context, order request) (answer reply, err error) {
	order.Settings = p.settings()
	spare := context.AfterFunc(ctx, func() { killGroup(p.cmd.Process) })
	limited := &io.LimitedReader{R: p.output, N: maxReply}
	// The input stays open: its end tells the child that the server is gone.
	if err = json.NewEncoder(p.input).Encode(order); err == nil {
		err = json.NewDecoder(limited).Decode(&answer)
	}
	spare()
	if err == nil {
		return answer, nil
	}
	p.stop()
	switch {
	case ctx.Err() != nil:
		return reply{}, context.Cause(ctx)
	case limited.N == 0:
		return reply{}, &Error{fmt.Sprintf("the diagnosis is larger than the limit of %d MiB", maxReply>>20)}
	case p.crash.OutOfMemory():
		return reply{}, &Error{fmt.Sprintf("reading the repo was stopped at the memory limit of %d MiB", order.Memory>>20)}
	}
	return reply{}, fmt.Errorf("the child process died: %s", cmp.Or(p.crash.Line(), p.cmd.ProcessState.String()))
}

// stop does nothing for a nil process.
func (p *process) stop() {
	if p != nil {
		killGroup(p.cmd.Process)
		_ = p.cmd.Wait()
		_ = os.RemoveAll(p.home)
	}
}
