package bot

import (
	"context"
	"io"
	"os"

	"github.com/syncmend/syncmend/internal/action"
)

// ActionOptions is what the Action takes besides the runner's environment.
type ActionOptions struct {
	// Log takes the job's log, with its workflow commands. Nil means standard output.
	Log io.Writer
	// Version is syncmend's own, for SARIF.
	Version string
	// DryRun and Explain switch on what the inputs of those names do.
	DryRun, Explain bool
	// Isolate renders in copies of the running program, under limits. Only the syncmend binary can serve as one.
	Isolate bool
}

// ActionResult is what Action found.
type ActionResult struct {
	// AddedFaults counts the faults that a checked pull request adds.
	AddedFaults int
}

// Action handles the event of the GitHub workflow that it runs in. An error means that it could not do its work.
func Action(ctx context.Context, opts ActionOptions) (ActionResult, error) {
	if opts.Log == nil {
		opts.Log = os.Stdout
	}
	added, err := action.Run(ctx, action.Options{
		Getenv: os.Getenv, Log: opts.Log, Version: opts.Version,
		DryRun: opts.DryRun, Explain: opts.Explain, Isolate: opts.Isolate,
	})
	return ActionResult{AddedFaults: added}, err
}
