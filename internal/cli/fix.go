package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/rehearse"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/repair/worktree"
	"github.com/syncmend/syncmend/internal/report"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

type fixCommand struct {
	input  inputFlags
	report reportFlags
	write  bool
	tools  string
	pr     prFlags
}

func newFixCommand() *cobra.Command {
	var fix fixCommand
	cmd := &cobra.Command{
		Use:   "fix [DIR]",
		Short: "Show, write or propose the edits that cure the findings",
		Long: `Scan the repo in DIR, and give each finding the smallest edit that cures it, or advice.
That covers the order of a sync, a diff that outlasts each sync, and what the cluster refuses.
An edit is offered only after a fresh render passes the check that found the fault.
Nothing changes without --write or --pr.`,
		Example: `  syncmend fix --evidence alert.json
  syncmend fix --app shop --write
  GITHUB_TOKEN=... GITHUB_REPOSITORY=example/gitops syncmend fix --evidence alert.json --pr`,
		RunE: fix.run,
	}
	fix.input.addDiagnosisFlags(cmd)
	fix.report.add(cmd)
	cmd.Flags().BoolVar(&fix.write, "write", false, "edit the files: all of them, or none")
	fix.pr.add(cmd)
	cmd.Flags().Bool("rehearse", false, "try each patch on a throwaway real Argo CD, and withhold one that it refutes")
	addTools(cmd, &fix.tools)
	return cmd
}

func (f *fixCommand) run(cmd *cobra.Command, args []string) error {
	if err := refuseTogether(cmd, "a pull request leaves the work tree alone", "write", "pr"); err != nil {
		return err
	}
	if err := cmp.Or(refuseWithout(cmd, "pr", "base"), refuseWithout(cmd, "rehearse", "tools")); err != nil {
		return err
	}
	opts, err := f.input.options(cmd, args)
	if err != nil {
		return err
	}
	mend := repair.Fix
	if given(cmd, "rehearse") {
		mend = rehearse.Fixer(f.tools)
	}
	if given(cmd, "pr") {
		return f.pr.run(cmd, opts, mend, &f.report)
	}
	if f.write {
		if err := recoverKilledWrite(cmd, opts.Dir); err != nil {
			return err
		}
	}
	result, err := withProgress(cmd, opts, mend)
	if err != nil {
		return f.report.failed(cmd, err)
	}
	found := result.Before
	// The report comes first, because it quotes the files as they were.
	if err := f.report.print(cmd, found.Report, found.Tree); err != nil {
		return err
	}
	if f.write {
		if err := writeEdits(cmd, found); err != nil {
			return err
		}
	} else if edits := len(found.Report.Edits); edits > 0 && f.report.format == string(report.Text) {
		fmt.Fprintf(cmd.ErrOrStderr(),
			"Nothing was changed. --write edits %s, and --pr opens a draft pull request.\n", text.Count(edits, "file"))
	}
	return f.report.outcome(cmd, found.Report, f.write)
}

// recoverKilledWrite comes before the scan, which must not see half of an earlier patch.
func recoverKilledWrite(cmd *cobra.Command, dir string) error {
	restored, err := worktree.Recover(dir)
	if restored > 0 {
		warn(cmd, "put back "+text.Count(restored, "file")+" of an earlier --write that was killed")
	}
	return err
}

func writeEdits(cmd *cobra.Command, found *engine.Result) error {
	if err := writeFiles(cmd.Context(), found.Tree.Dir(), found.Report.Edits); err != nil {
		return err
	}
	for _, edited := range found.Report.Edits {
		fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", escape.Terminal(edited.Path))
	}
	return nil
}
