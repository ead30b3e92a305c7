package cli

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// Quick work shows no progress. Slower work redraws one line on a terminal, and adds a line now and then to a log.
const (
	terminalDelay    = 500 * time.Millisecond
	terminalInterval = 100 * time.Millisecond
	logInterval      = 5 * time.Second
	eraseLine        = "\r\x1b[K"
)

// withProgress runs a scan or a repair that Ctrl-C can end, and shows its progress on standard error.
func withProgress[T any](
	cmd *cobra.Command, opts engine.Options, work func(context.Context, engine.Options) (T, error),
) (T, error) {
	if !given(cmd, "quiet") {
		var stop func()
		opts.Progress, stop = startProgress(cmd.ErrOrStderr(), terminalWidth(cmd.ErrOrStderr()))
		defer stop()
	}
	if given(cmd, "rehearse") { // after Ctrl-C too, it returns only once its cluster is gone
		return work(cmd.Context(), opts)
	}
	return await(cmd.Context(), func() (T, error) { return work(cmd.Context(), opts) })
}

// startProgress shows the latest message until stop is called. A width of 0 means that w is not a terminal.
func startProgress(w io.Writer, width int) (update func(message string), stop func()) {
	var latest atomic.Value
	latest.Store("reading the repo")
	stopping, stopped := make(chan struct{}), make(chan struct{})
	delay, interval := logInterval, logInterval
	if width > 0 {
		delay, interval = terminalDelay, terminalInterval
	}
	go func() {
		defer close(stopped)
		start, erase := time.Now(), ""
		for wait := delay; ; wait = interval {
			select {
			case <-stopping:
				fmt.Fprint(w, erase)
				return
			case <-time.After(wait):
			}
			elapsed := time.Since(start).Truncate(time.Second)
			line := []rune(escape.Terminal(fmt.Sprintf("syncmend: %s (%s)", latest.Load(), elapsed)))
			if width == 0 {
				fmt.Fprintln(w, string(line))
				continue
			}
			erase = eraseLine
			fmt.Fprint(w, erase, string(line[:min(len(line), width-1)]))
		}
	}()
	return func(message string) { latest.Store(message) }, func() { close(stopping); <-stopped }
}
