package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/report"
)

type explainedRule struct {
	ID       string `json:"id"`
	Summary  string `json:"summary"`
	Markdown string `json:"markdown"`
}

func newExplainCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "explain [RULE]",
		Short: "Say what a rule means and how it is cured, or list the rules",
		Example: `  syncmend explain
  syncmend explain hook-deadlock`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(rules.IDs(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			return output(cmd, func(w io.Writer) error { return writeRules(w, args, format == "json") })
		},
	}
	addFormat(cmd, &format, "text", "json")
	return cmd
}

func writeRules(w io.Writer, ids []string, asJSON bool) error {
	listing := len(ids) == 0
	if listing {
		ids = rules.IDs()
	}
	var explained []explainedRule
	for _, id := range ids {
		page, ok := rules.Page(id)
		if !ok {
			return fmt.Errorf("there is no rule %q%s\n'syncmend explain' lists the rules", id, didYouMean(id, rules.IDs()))
		}
		explained = append(explained, explainedRule{ID: id, Summary: report.RuleSummary(id), Markdown: page})
	}
	switch {
	case asJSON:
		return report.WriteJSON(w, struct {
			Schema int             `json:"schema"`
			Rules  []explainedRule `json:"rules"`
		}{1, explained})
	case listing:
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, rule := range explained {
			fmt.Fprintf(table, "%s\t%s\n", rule.ID, rule.Summary)
		}
		return table.Flush()
	default:
		_, err := fmt.Fprintln(w, strings.TrimSpace(explained[0].Markdown))
		return err
	}
}
