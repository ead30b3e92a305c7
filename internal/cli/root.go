package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/syncmend/syncmend/internal/text/escape"
	"github.com/syncmend/syncmend/internal/text/suggest"
)

// The exit statuses.
const (
	exitClean       = 0
	exitFindings    = 1
	exitFailed      = 2
	exitInterrupted = 130
)

// errFindings ends a command with exitFindings, once it has printed what remains.
var errFindings = errors.New("findings remain")

// errInterrupted ends a command with exitInterrupted, after a signal that only a part of it listened for.
var errInterrupted = errors.New("interrupted")

// Process is what a run of the command line gets from the operating system and the linker.
type Process struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Version is empty in a build that is not a release.
	Version string
	// UserCache is the user's cache folder. If it is empty, renders are kept only under --cache-dir.
	UserCache string
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		newScanCommand(),
		newFixCommand(),
		newRenderCommand(),
		newSnapshotCommand(),
		newGraphCommand(),
		newRehearseCommand(),
		newExplainCommand(),
		newInitCommand(),
		newDoctorCommand(),
		newActionCommand(),
		newServeCommand(),
		newJobsCommand(),
		newAppCommand(),
		newSandboxCommand(),
	}
}

// Run runs one command and returns the exit status. Cancelling ctx stands for Ctrl-C.
func Run(ctx context.Context, process Process) int {
	root := newRootCommand(process.Version)
	root.SetArgs(append([]string{}, process.Args...))
	root.SetIn(process.Stdin)
	root.SetOut(process.Stdout)
	root.SetErr(process.Stderr)

	err := root.ExecuteContext(context.WithValue(ctx, userCacheKey{}, process.UserCache))
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil, errors.Is(err, errInterrupted):
		fmt.Fprintln(process.Stderr, "syncmend: interrupted")
		return exitInterrupted
	}
	for line := range strings.Lines("syncmend: " + err.Error()) {
		fmt.Fprintln(process.Stderr, escape.Terminal(strings.TrimRight(line, "\r\n")))
	}
	return exitFailed
}

func newRootCommand(version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "syncmend",
		Short: "Find and repair what keeps Argo CD apps from syncing",
		Long: `syncmend renders a GitOps repo, works out what waits for what, and plays the sync
under Argo CD's rules. It also finds what the cluster refuses or rewrites. Where a change
in Git is the cure, syncmend makes the smallest edit.

Exit status: 0 nothing remains, 1 a fault remains, 2 syncmend could not run.`,
		Example: `  syncmend scan                             what would block on an empty cluster
  syncmend fix --evidence alert.json        the cause of an alert, and its diff
  syncmend fix --evidence alert.json --pr   the same, as a draft pull request`,
		Version:       buildVersion(version),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("syncmend {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version")
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(commands()...)
	return root
}

// buildVersion has no leading v. A binary from `go install` knows its version from the module.
func buildVersion(linked string) string {
	if linked != "" {
		return linked
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}

func explainFlagError(cmd *cobra.Command, err error) error {
	hint := ""
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var known []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		hint = didYouMean("--"+unknown.GetSpecifiedName(), known)
	}
	return fmt.Errorf("%w%s\nSee '%s --help'", err, hint, cmd.CommandPath())
}

func didYouMean(word string, known []string) string {
	if nearest := suggest.Nearest(word, known); len(nearest) > 0 {
		return "; did you mean " + strings.Join(nearest, " or ") + "?"
	}
	return ""
}
