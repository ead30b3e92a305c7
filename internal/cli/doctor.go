package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/doctor"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/text/escape"
	"github.com/syncmend/syncmend/internal/text/redact"
)

func newDoctorCommand() *cobra.Command {
	var flags evidenceFlags
	cmd := &cobra.Command{
		Use:   "doctor [DIR]",
		Short: "Check the settings, the rights on GitHub and the live source",
		Long: `Check what the bot needs, and give the remedy for each failure. It changes nothing.

It checks GITHUB_TOKEN, or the App if SYNCMEND_APP_ID and SYNCMEND_PRIVATE_KEY_FILE are set.
The exit status is 1 if a check fails.`,
		Example: `  GITHUB_TOKEN=$(gh auth token) syncmend doctor
  syncmend doctor --argocd-server argocd.example.com`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := doctorOptions(cmd, append(args, ".")[0], &flags)
			if err != nil {
				return err
			}
			checks := doctor.Run(cmd.Context(), opts)
			if err := cmp.Or(cmd.Context().Err(), printChecks(cmd, checks)); err != nil {
				return err
			}
			if slices.ContainsFunc(checks, func(check doctor.Check) bool { return check.Status == doctor.Failed }) {
				return errFindings
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&flags.ask, "live", false, "also check that the cluster or Argo CD shows an app")
	flags.addLiveSource(cmd, "with --live, ")
	return cmd
}

func doctorOptions(cmd *cobra.Command, dir string, flags *evidenceFlags) (doctor.Options, error) {
	opts := doctor.Options{Dir: dir, APIURL: os.Getenv("GITHUB_API_URL"), Token: os.Getenv("GITHUB_TOKEN")}
	if err := cmp.Or(requireFolder(dir), flags.checkLiveSource(cmd)); err != nil {
		return opts, err
	}
	top, _, err := checkout.Top(dir)
	if err != nil {
		return opts, err
	}
	opts.Repository = cmp.Or(os.Getenv("GITHUB_REPOSITORY"), originOn(top, opts.APIURL))
	isGiven := func(name string) bool { return given(cmd, name) }
	if slices.ContainsFunc([]string{"live", "argocd-server", "kubeconfig", "context", "app-namespace"}, isGiven) {
		opts.Live = &flags.live
		opts.Live.Token = os.Getenv("ARGOCD_AUTH_TOKEN")
		opts.Live.Warn = func(message string) { warn(cmd, message) }
	}
	id := strings.TrimSpace(os.Getenv("SYNCMEND_APP_ID"))
	if id == "" {
		return opts, nil
	}
	if opts.AppID, err = strconv.ParseInt(id, 10, 64); err != nil || opts.AppID <= 0 {
		return opts, errors.New("SYNCMEND_APP_ID must be the App's number")
	}
	if opts.PrivateKey, err = os.ReadFile(os.Getenv("SYNCMEND_PRIVATE_KEY_FILE")); err != nil {
		return opts, fmt.Errorf("can't read the file that SYNCMEND_PRIVATE_KEY_FILE names: %w", source.WithoutPath(err))
	}
	return opts, nil
}

func printChecks(cmd *cobra.Command, checks []doctor.Check) error {
	var lines strings.Builder
	for _, check := range checks {
		fmt.Fprintf(&lines, "%-8s %s: %s\n", check.Status, check.Name, escape.Terminal(redact.Text(check.Detail)))
		if check.Remedy != "" {
			fmt.Fprintf(&lines, "%-8s %s\n", "", check.Remedy)
		}
	}
	return output(cmd, func(w io.Writer) error {
		_, err := io.WriteString(w, lines.String())
		return err
	})
}
