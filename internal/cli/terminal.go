package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/syncmend/syncmend/internal/text/escape"
)

// cleanupTime is how long interrupted work gets to stop its workers and remove its temporary files.
const cleanupTime = 500 * time.Millisecond

// await runs work that may not heed ctx, such as a read of standard input, and gives up on it soon after Ctrl-C.
// The process then ends, so work must not be writing a file.
func await[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(cleanupTime):
	}
	return none, ctx.Err()
}

// output writes a command's result, and can be interrupted while a full pipe holds it up.
func output(cmd *cobra.Command, write func(io.Writer) error) error {
	_, err := await(cmd.Context(), func() (struct{}, error) { return struct{}{}, write(cmd.OutOrStdout()) })
	return err
}

func warn(cmd *cobra.Command, message string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "syncmend:", escape.Terminal(message))
}

// terminalWidth returns 0 unless w is a terminal that understands escape sequences.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == ""
	if !ok || oldConsole || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func wantsColor(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && terminalWidth(w) > 0 }
