package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/report"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/text"
)

// reportFlags say how scan and fix print their report, and when they fail.
type reportFlags struct {
	format  string
	verbose bool
	strict  bool
}

func (f *reportFlags) add(cmd *cobra.Command) {
	addFormat(cmd, &f.format, string(report.Text), string(report.JSON), string(report.Markdown), string(report.SARIF))
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "print every finding, unseen app and note in full")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "also fail if an app wasn't rendered in full")
	cmd.Flags().Bool("explain", false, explainUsage)
}

// print writes the report to standard output. Lines are quoted from tree, which may be nil.
func (f *reportFlags) print(cmd *cobra.Command, result *model.Report, tree *source.Tree) error {
	addExplanations(cmd, result)
	return output(cmd, func(w io.Writer) error {
		return report.Write(w, result, report.Options{
			Format:  report.Format(f.format),
			Color:   wantsColor(w),
			Tree:    tree,
			Verbose: f.verbose || given(cmd, "app"),
			Version: cmd.Root().Version,
		})
	})
}

// outcome returns errFindings if something remains. Delivered says that the patches were written or proposed.
func (f *reportFlags) outcome(cmd *cobra.Command, result *model.Report, delivered bool) error {
	if unseen := countUnseen(result); f.strict && unseen > 0 {
		warn(cmd, "--strict: "+text.Count(unseen, "app")+" not rendered in full")
		return errFindings
	}
	remains := func(finding *model.Finding) bool {
		return (finding.Actionable || finding.Cause) && (!delivered || !isPatched(finding))
	}
	if slices.ContainsFunc(result.Findings, remains) {
		return errFindings
	}
	return nil
}

func isPatched(finding *model.Finding) bool {
	return finding.Fix != nil && finding.Fix.State == model.Patch && len(finding.Fix.Unpatched) == 0
}

func countUnseen(result *model.Report) int {
	unseen := 0
	for _, app := range result.Apps {
		if app.Rendered != model.Full || app.Broken {
			unseen++
		}
	}
	return unseen
}
