package cli

import (
	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/engine"
)

type scanCommand struct {
	input       inputFlags
	report      reportFlags
	newBaseline string
}

func newScanCommand() *cobra.Command {
	var scan scanCommand
	cmd := &cobra.Command{
		Use:   "scan [DIR]",
		Short: "List what keeps apps from syncing",
		Long: `Render the repo in DIR, play its sync on an empty cluster, and list what can't pass.
With evidence, say which finding is the cause of the incident.`,
		Example: `  syncmend scan
  syncmend scan --level latches --format sarif > syncmend.sarif
  kubectl get applications -A -o json | syncmend scan --evidence -
  syncmend scan --live --context prod`,
		RunE: scan.run,
	}
	scan.input.addDiagnosisFlags(cmd)
	scan.report.add(cmd)
	cmd.Flags().StringVar(&scan.newBaseline, "write-baseline", "",
		"accept all of today's findings, by listing them in `FILE`")
	return cmd
}

func (s *scanCommand) run(cmd *cobra.Command, args []string) error {
	const why = "a baseline covers the whole repo"
	if err := refuseTogether(cmd, why, "write-baseline", "app", "world", "evidence", "live"); err != nil {
		return err
	}
	opts, err := s.input.options(cmd, args)
	if err != nil {
		return err
	}
	result, err := withProgress(cmd, opts, engine.Scan)
	if err != nil {
		return s.report.failed(cmd, err)
	}
	if s.newBaseline != "" {
		if err := writeBaseline(cmd, s.newBaseline, result.Report); err != nil {
			return err
		}
	}
	if err := s.report.print(cmd, result.Report, result.Tree); err != nil {
		return err
	}
	return s.report.outcome(cmd, result.Report, false)
}
