package child

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/plan"
	"github.com/syncmend/syncmend/internal/text"
)

// errNoStart means that the child ended before it said anything.
var errNoStart = errors.New("the rehearsal's process didn't start")

// Run rehearses a plan over the files of a work tree. When it returns, no process and no folder is left.
func Run(
	ctx context.Context, programs cluster.Programs, planned *plan.Plan, files iter.Seq[cluster.File],
	progress func(string),
) (*Answer, error) {
	if err := cluster.RequireLinux(runtime.GOOS); err != nil {
		return nil, err
	}
	run := &parent{job: job{Programs: programs, Plan: planned}, files: files, progress: progress}
	answer, err := run.inMode(ctx, inNamespaces)
	if errors.Is(err, errNoStart) && ctx.Err() == nil { // many containers and some distributions forbid namespaces
		return run.inMode(ctx, onLoopback)
	}
	return answer, err
}

type parent struct {
	job      job
	files    iter.Seq[cluster.File]
	progress func(string)
}

func (p *parent) inMode(ctx context.Context, mode string) (*Answer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self)
	cmd.Env = []string{modeVariable + "=" + mode, "TMPDIR=" + os.TempDir()}
	cmd.Stderr = &stderr
	detach(cmd, mode == inNamespaces)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Cancel = input.Close
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoStart, err)
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		p.send(input)
	}()
	heard := p.listen(output)
	ended := cmd.Wait()
	<-sent
	if heard.Dir != "" { // the child has removed it, unless it was killed
		_ = os.RemoveAll(heard.Dir)
	}
	lastWords := text.Shorten(strings.TrimSpace(stderr.String()), 500)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case heard.Error != "":
		return nil, errors.New(heard.Error)
	case heard.Answer != nil:
		return heard.Answer, nil
	case heard.Dir == "":
		return nil, fmt.Errorf("%w: %s", errNoStart, lastWords)
	default:
		return nil, fmt.Errorf("the rehearsal's process ended early (%w): %s", ended, lastWords)
	}
}

// send stops at the first error, which means that the child has ended. The child's own words then say why.
func (p *parent) send(input io.Writer) {
	encoder := json.NewEncoder(input)
	if encoder.Encode(p.job) != nil {
		return
	}
	for file := range p.files {
		if encoder.Encode(file) != nil {
			return
		}
	}
	_ = encoder.Encode(cluster.File{})
}

// listen reads to the end, and returns all the messages laid over each other.
func (p *parent) listen(output io.Reader) message {
	var heard message
	for decoder := json.NewDecoder(output); decoder.Decode(&heard) == nil; heard.Progress = "" {
		if heard.Progress != "" && p.progress != nil {
			p.progress(heard.Progress)
		}
	}
	_, _ = io.Copy(io.Discard, output)
	return heard
}
