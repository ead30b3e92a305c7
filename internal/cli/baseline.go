package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/config/baseline"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// writeBaseline accepts the findings of a report, in the file and in the report itself. It replaces only a baseline.
func writeBaseline(cmd *cobra.Command, name string, result *model.Report) error {
	before, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--write-baseline %s: %w", name, source.WithoutPath(err))
	}
	if _, err := baseline.Parse(name, before); len(before) > 0 && err != nil {
		return fmt.Errorf("--write-baseline won't replace it: %w", err)
	}
	change := model.Edit{Path: filepath.Base(name), Before: before, After: baseline.Marshal(result)}
	if err := writeFiles(cmd.Context(), filepath.Dir(name), []model.Edit{change}); err != nil {
		return fmt.Errorf("--write-baseline %s: %w", name, err)
	}
	for _, finding := range result.Findings {
		finding.Baselined = true
		finding.Actionable = false
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s, which accepts %s\n", escape.Terminal(name),
		text.Count(len(result.Findings), "finding"))
	return nil
}
