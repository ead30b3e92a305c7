package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/worktree"
)

// StopSignals returns the signals that ask a command to stop. A hangup is not among them under nohup.
func StopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// writeFiles writes all edits or none. Meanwhile the signals that end a Go program with a stack dump only stop it.
// It prints nothing, since a closed pipe would end the process. Don't run it under await: it must get to clean up.
func writeFiles(ctx context.Context, dir string, edits []model.Edit) error {
	ctx, release := signal.NotifyContext(ctx, crashSignals()...)
	defer release()
	err := worktree.Write(ctx, dir, edits)
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	return err
}

func crashSignals() []os.Signal {
	return append(systemCrashSignals(),
		syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGILL, syscall.SIGTRAP,
		syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV)
}
