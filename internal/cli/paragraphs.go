package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/incident/explain"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/prompts"
)

const (
	explainUsage = "add a language model's explanation; " +
		"it needs SYNCMEND_EXPLAIN_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL"
	// maxExplained bounds the time and money that one run spends on a model.
	maxExplained = 5
)

// explainer returns nil without --explain, and also if no model is set up, which costs only the paragraphs.
func explainer(cmd *cobra.Command) func(context.Context, *model.Finding) string {
	if !given(cmd, "explain") {
		return nil
	}
	opts, err := prompts.FromEnv(os.Getenv)
	if err != nil {
		warn(cmd, "--explain: "+err.Error())
		return nil
	}
	return explain.With(opts, func(message string) { warn(cmd, message) })
}

// addExplanations gives a paragraph to the first findings that matter.
func addExplanations(cmd *cobra.Command, result *model.Report) {
	ask, asked := explainer(cmd), 0
	for _, finding := range result.Findings {
		if ask != nil && asked < maxExplained && finding.Explanation == "" && (finding.Cause || finding.Actionable) {
			finding.Explanation = ask(cmd.Context(), finding)
			asked++
		}
	}
}
