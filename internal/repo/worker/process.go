package worker

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/source/machine"
)

// process is the parent's end of one worker.
type process struct {
	cmd      *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
	crash    *CrashLog
}

func start(memory int64) (*process, error) {
	if os.Getenv(memoryVariable) != "" {
		return nil, errors.New("start a worker: this process is one itself, and its main didn't call worker.Serve")
	}
	binary, err := os.Executable()
	if err != nil {
		return nil, &machine.Error{Err: fmt.Errorf("can't start a worker: %w", err)}
	}
	worker := &process{cmd: exec.Command(binary), crash: &CrashLog{}}
	worker.cmd.Env = []string{memoryVariable + "=" + strconv.FormatInt(memory, 10)}
	worker.cmd.Stderr = worker.crash
	requests, inErr := worker.cmd.StdinPipe()
	replies, outErr := worker.cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = worker.cmd.Start()
	}
	if err != nil {
		return nil, &machine.Error{Err: fmt.Errorf("can't start a worker: %w", err)}
	}
	worker.requests = requests
	worker.replies = bufio.NewReaderSize(replies, 64<<10)
	return worker, nil
}

func (w *process) call(order message) (message, error) {
	if err := order.write(w.requests); err != nil {
		return message{}, err
	}
	return readMessage(w.replies)
}

func (w *process) kill() { _ = w.cmd.Process.Kill() }

func (w *process) stop() {
	w.kill()
	_ = w.cmd.Wait()
}

// exitError blames the machine for a signal from outside, as when it runs out of memory, and for a thread that it
// refuses. Any other crash or exit is the job's own doing.
func (w *process) exitError() error {
	err := fmt.Errorf("the worker died: %s", cmp.Or(w.crash.Line(), w.cmd.ProcessState.String()))
	wasKilled := w.crash.Line() == "" && !w.cmd.ProcessState.Exited()
	if wasKilled || strings.HasSuffix(w.crash.Line(), "newosproc") {
		return &machine.Error{Err: err}
	}
	return err
}
