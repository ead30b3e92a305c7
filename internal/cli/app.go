package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/server/register"
	"github.com/syncmend/syncmend/internal/text/escape"
)

const appCreated = `The App is created, and its credentials are in %[1]s. Keep them safe: GitHub won't show them again.

1. Install it on your GitOps repos: %[2]s/installations/new
2. Run it here:
     SYNCMEND_APP_ID=$(cat %[1]s/app-id) SYNCMEND_PRIVATE_KEY_FILE=%[1]s/private-key \
     SYNCMEND_WEBHOOK_SECRET=$(cat %[1]s/webhook-secret) SYNCMEND_ALERT_TOKEN=$(cat %[1]s/alert-token) syncmend serve
   or make the Secret that the Helm chart reads:
     kubectl create secret generic syncmend --from-file=%[1]s
`

func newAppCommand() *cobra.Command {
	var opts register.Options
	create := &cobra.Command{
		Use:     "create",
		Short:   "Register the GitHub App, and save its credentials",
		Example: "  syncmend app create --org acme --name acme-syncmend --url https://syncmend.acme.example",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.APIURL = os.Getenv("GITHUB_API_URL")
			opts.Ready = func(page string) { fmt.Fprintln(cmd.ErrOrStderr(), "Open this page in your browser:", page) }
			appURL, err := register.Create(cmd.Context(), opts)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), appCreated, escape.Shell(opts.Dir), escape.Terminal(appURL))
			return err
		},
	}
	flags := create.Flags()
	flags.StringVar(&opts.PublicURL, "url", "", "the address at which GitHub will reach the server")
	flags.StringVar(&opts.Org, "org", "", "the organisation that owns the App (default: you)")
	flags.StringVar(&opts.Name, "name", "syncmend",
		"the App's name, which must be free on GitHub; you can change it there")
	flags.StringVar(&opts.Dir, "out", "syncmend-app", "a new `folder` for the credentials")
	flags.StringVar(&opts.Listen, "listen", "127.0.0.1:0", "the local `address` of the page that your browser opens")
	_ = create.MarkFlagRequired("url")

	cmd := &cobra.Command{
		Use: "app", Short: "Set up the GitHub App", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(create)
	return cmd
}
