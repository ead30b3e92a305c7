package cli

import (
	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/bot"
)

func newActionCommand() *cobra.Command {
	opts := bot.ActionOptions{Isolate: true}
	cmd := &cobra.Command{
		Use:   "action",
		Short: "Handle the event of a GitHub workflow",
		Long: `The entry point of the GitHub Action. It reads the runner's variables and the Action's inputs,
and repairs an incident, refreshes its pull requests, or checks a pull request.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.Log = cmd.OutOrStdout()
			opts.Version = cmd.Root().Version
			result, err := bot.Action(cmd.Context(), opts)
			if err == nil && result.AddedFaults > 0 {
				return errFindings
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "change nothing on GitHub")
	cmd.Flags().BoolVar(&opts.Explain, "explain", false, explainUsage)
	return cmd
}
