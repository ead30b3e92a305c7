package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/rehearse"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/report"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

type rehearseCommand struct {
	input  inputFlags
	tools  string
	fixed  bool
	format string
}

func newRehearseCommand() *cobra.Command {
	var r rehearseCommand
	cmd := &cobra.Command{
		Use:   "rehearse [DIR]",
		Short: "Boot the repo on a throwaway real Argo CD",
		Long: `Start Kubernetes and Argo CD as plain processes, serve them the work tree, apply the roots,
and report each app in Argo CD's own words. No container runs, and nothing real is touched. Linux only.

Exit status: 0 converged, 1 stuck, 2 undecided or could not run.`,
		Example: `  syncmend rehearse --app shop
  syncmend rehearse --fixed --tools ~/syncmend-tools/bin`,
		RunE: r.run,
	}
	r.input.addRepoFlags(cmd)
	r.input.evidence.addFiles(cmd)
	r.input.addLevel(cmd)
	cmd.Flags().BoolVar(&r.fixed, "fixed", false, "boot the repo with the patches of fix applied; no file is changed")
	addTools(cmd, &r.tools)
	addFormat(cmd, &r.format, "text", "json")
	return cmd
}

func addTools(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "tools", "", "take the programs of a rehearsal from `DIR` (default: PATH)")
	_ = cmd.MarkFlagDirname("tools")
}

func (r *rehearseCommand) run(cmd *cobra.Command, args []string) error {
	if err := refuseWithout(cmd, "fixed", "level"); err != nil {
		return err
	}
	scan, err := r.input.options(cmd, args)
	if err != nil {
		return err
	}
	opts := rehearse.Options{Options: scan, Tools: r.tools, Fixed: r.fixed}
	if !given(cmd, "quiet") {
		opts.Say = func(line string) {
			fmt.Fprintln(cmd.ErrOrStderr(), "syncmend:", escape.Terminal(text.Shorten(line, 200)))
		}
	}
	// Ctrl-C doesn't cut this call short: it returns once the cluster is gone.
	result, err := rehearse.Run(cmd.Context(), opts)
	if err != nil {
		return err
	}
	if err := output(cmd, func(w io.Writer) error { return r.write(w, result) }); err != nil {
		return err
	}
	switch result.Outcome {
	case judge.Converged:
		return nil
	case judge.Stuck:
		return errFindings
	default:
		return errors.New("the rehearsal is undecided: " + result.Reason)
	}
}

func (r *rehearseCommand) write(w io.Writer, result *rehearse.Result) error {
	if r.format == "text" {
		return result.WriteText(w)
	}
	return report.WriteJSON(w, result)
}
