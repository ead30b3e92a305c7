package cli

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/report/graph"
	"github.com/syncmend/syncmend/internal/source/giturl"
)

type graphCommand struct {
	input      inputFlags
	format     string
	linkBase   string
	all, fixed bool
}

func newGraphCommand() *cobra.Command {
	var draw graphCommand
	cmd := &cobra.Command{
		Use:   "graph [DIR]",
		Short: "Draw the boot order, and what waits for what",
		Long: `Draw each app in DIR as a lane of sync steps, with needs as arrows and stuck chains marked.
The HTML page is one file, with search, a filter by app, and the boot before and after the fix.`,
		Example: `  syncmend graph --app shop
  syncmend graph --format html > boot.html
  syncmend graph --format dot | dot -Tsvg > boot.svg`,
		RunE: draw.run,
	}
	draw.input.addDiagnosisFlags(cmd)
	addFormat(cmd, &draw.format, string(graph.Text), string(graph.Mermaid), string(graph.DOT), string(graph.HTML))
	cmd.Flags().BoolVar(&draw.fixed, "fixed", false, "draw the boot as it is after the fix")
	cmd.Flags().BoolVar(&draw.all, "all", false, "draw every app and object, however many there are")
	cmd.Flags().StringVar(&draw.linkBase, "link-base", "",
		"in HTML, link to files under this `URL` (default: the repo on GitHub or GitLab)")
	return cmd
}

func (g *graphCommand) run(cmd *cobra.Command, args []string) error {
	if g.linkBase != "" && !isWebAddress(g.linkBase) {
		return errors.New("--link-base takes a web address, such as https://github.com/example/gitops/blob/main")
	}
	opts, err := g.input.options(cmd, args)
	if err != nil {
		return err
	}
	result, err := withProgress(cmd, opts, g.diagnose)
	if err != nil {
		return err
	}
	shown := result.Before
	drawing := graph.Options{Format: graph.Format(g.format), All: g.all, LinkBase: g.linkBase}
	if drawing.LinkBase == "" {
		drawing.LinkBase = forgeAddress(shown.Repo.URLs)
	}
	if len(shown.Report.Edits) > 0 {
		drawing.After = result.After
		if g.fixed {
			shown = result.After
			drawing.After = nil
		}
	}
	return output(cmd, func(w io.Writer) error { return graph.Write(w, shown, drawing) })
}

// diagnose works out the fixes only if they are drawn.
func (g *graphCommand) diagnose(ctx context.Context, opts engine.Options) (*repair.Result, error) {
	if g.fixed || g.format == string(graph.HTML) {
		return repair.Fix(ctx, opts)
	}
	scan, err := engine.Scan(ctx, opts)
	return &repair.Result{Before: scan}, err
}

// forgeAddress returns where the repo's files can be read in a browser, or "" if its forge is unknown.
func forgeAddress(repoURLs []string) string {
	for _, repoURL := range repoURLs {
		repo := giturl.Normalize(repoURL)
		if strings.HasPrefix(repo, "github.") || strings.HasPrefix(repo, "gitlab.") {
			return "https://" + repo + "/blob/HEAD"
		}
	}
	return ""
}

func isWebAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http")
}
