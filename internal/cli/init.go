package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/action/scaffold"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/text/escape"
)

type initCommand struct {
	opts scaffold.Options
	only string
}

func newInitCommand() *cobra.Command {
	var setup initCommand
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write the workflow and the settings, and print the alerting that feeds them",
		Long: `Add a GitHub workflow and .syncmend.yaml to the repo in DIR. Files that exist are kept.
Then print the Argo CD Notifications settings and the Prometheus rules that report a stuck app.`,
		Example: `  syncmend init
  syncmend init --print notifications
  syncmend init --server https://syncmend.example.com`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              setup.run,
	}
	cmd.Flags().StringVar(&setup.opts.Label, "label", "",
		"the `NAME` of the label that hands an issue to syncmend (default argo-autofix)")
	cmd.Flags().StringVar(&setup.opts.Server, "server", "",
		"send alerts to the syncmend server at this `URL`, and write no workflow")
	cmd.Flags().DurationVar(&setup.opts.StuckAfter, "stuck-after", scaffold.DefaultStuckAfter,
		"how long an app may be unsynced or unhealthy before the alerting reports it")
	addChoice(cmd, &setup.only, "print", "print only this, and write nothing",
		string(scaffold.Workflow), string(scaffold.Settings), string(scaffold.Notifications), string(scaffold.Prometheus))
	return cmd
}

func (c *initCommand) run(cmd *cobra.Command, args []string) error {
	top, err := c.describe(append(args, ".")[0])
	if err != nil {
		return err
	}
	c.opts.Version = cmd.Root().Version
	if c.only != "" {
		return c.print(cmd, scaffold.Part(c.only))
	}
	files, err := scaffold.Write(top, c.opts)
	for _, file := range files {
		if file.Kept {
			fmt.Fprintln(cmd.ErrOrStderr(), "Kept", escape.Terminal(file.Path), "as it is; --print shows what would be written.")
		} else {
			fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", escape.Terminal(file.Path))
		}
	}
	if err != nil {
		return err
	}
	if c.opts.Server == "" {
		fmt.Fprintln(cmd.ErrOrStderr(),
			`Next, turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General.`)
		fmt.Fprintln(cmd.ErrOrStderr(), "Then 'syncmend doctor' checks the set-up.")
	}
	return c.print(cmd, scaffold.Notifications, scaffold.Prometheus)
}

// describe fills in what the checkout tells, and returns its top.
func (c *initCommand) describe(dir string) (top string, err error) {
	if err := requireFolder(dir); err != nil {
		return "", err
	}
	settings, err := checkout.Settings(dir)
	if err != nil {
		return "", err
	}
	if c.opts.Label != "" && settings.Label != "" && c.opts.Label != settings.Label {
		return "", fmt.Errorf("the settings name the label %q: change bot.label there, and leave out --label", settings.Label)
	}
	if top, c.opts.Folder, err = checkout.Top(dir); err != nil {
		return "", err
	}
	c.opts.Label = cmp.Or(c.opts.Label, settings.Label)
	c.opts.Branch = remote.DefaultBranch(top)
	c.opts.APIURL = os.Getenv("GITHUB_API_URL")
	c.opts.Repository = cmp.Or(os.Getenv("GITHUB_REPOSITORY"), originOn(top, c.opts.APIURL))
	return top, nil
}

func (c *initCommand) print(cmd *cobra.Command, parts ...scaffold.Part) error {
	var texts []string
	for _, part := range parts {
		text, err := scaffold.Render(part, c.opts)
		if err != nil {
			return err
		}
		texts = append(texts, text)
	}
	return output(cmd, func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(texts, "---\n"))
		return err
	})
}
