package worker

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// process is the parent's end of one worker.
type process struct {
	cmd      *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
	crash    *crashLog
}

func start(memory int64) (*process, error) {
	if os.Getenv(memoryVariable) != "" {
		return nil, errors.New("start a worker: this process is one itself, and its main didn't call worker.Serve")
	}
	binary, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("start a worker: %w", err)
	}
	worker := &process{cmd: exec.Command(binary), crash: &crashLog{}}
	worker.cmd.Env = []string{memoryVariable + "=" + strconv.FormatInt(memory, 10)}
	worker.cmd.Stderr = worker.crash
	requests, inErr := worker.cmd.StdinPipe()
	replies, outErr := worker.cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = worker.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a worker: %w", err)
	}
	worker.requests, worker.replies = requests, bufio.NewReaderSize(replies, 64<<10)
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

func (w *process) ranOutOfMemory() bool {
	for _, sign := range []string{"out of memory", "cannot allocate", "stack overflow"} {
		if strings.Contains(w.crash.line, sign) {
			return true
		}
	}
	return false
}

func (w *process) obituary() error {
	if w.crash.line != "" {
		return fmt.Errorf("the worker died: %s", strings.TrimSpace(w.crash.line))
	}
	return fmt.Errorf("the worker died: %s", w.cmd.ProcessState)
}

// crashLog keeps the line with which the Go runtime announces a crash, and drops the libraries' warnings.
type crashLog struct{ line string }

func (c *crashLog) Write(data []byte) (int, error) {
	for line := range strings.Lines(string(data)) {
		// The runtime prints a line in several writes.
		unfinished := c.line != "" && !strings.HasSuffix(c.line, "\n") && len(c.line) < 1024
		if unfinished || c.line == "" && strings.HasPrefix(line, "fatal error: ") {
			c.line += line
		}
	}
	return len(data), nil
}
