package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/syncmend/syncmend/bot"
	"github.com/syncmend/syncmend/internal/server"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/sandbox"
	"github.com/syncmend/syncmend/internal/server/settings"
)

const defaultGrace = 5 * time.Minute

// serveFlags holds the options, and those flags that must be converted into them.
type serveFlags struct {
	bot.ServeOptions
	keyFile                string
	appRepos               []string
	repoMiB, memoryMiB     uint32
	live                   bot.LiveSource
	fromCluster, debugLogs bool
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App and the alert receiver",
		Long: `Run the GitHub App and the alert receiver. 'syncmend app create' registers the App.

Each flag can also be a variable (--app-id is SYNCMEND_APP_ID) or a key in the settings file.
Secrets come from the environment only:
  SYNCMEND_WEBHOOK_SECRET, SYNCMEND_ALERT_TOKEN                     required
  SYNCMEND_PREVIOUS_WEBHOOK_SECRET, SYNCMEND_PREVIOUS_ALERT_TOKEN   also valid, during a rotation
  ARGOCD_AUTH_TOKEN                                                 for --argocd-server
GITHUB_API_URL names a GitHub Enterprise API.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := settings.Fill(cmd.Flags(), os.Getenv); err != nil {
				return err
			}
			if err := errors.Join(f.readCredentials(), f.convert()); err != nil {
				return err
			}
			level := slog.LevelInfo
			if f.debugLogs {
				level = slog.LevelDebug
			}
			f.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
			return bot.Serve(cmd.Context(), f.ServeOptions)
		},
	}
	f.define(cmd.Flags())
	return cmd
}

func (f *serveFlags) define(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.String(settings.FileFlag, "", "a YAML `file` whose keys are these flags' names")
	flags.StringVar(&f.Listen, "listen", server.DefaultListen, "the `address` to serve on")
	flags.StringVar(&f.Database, "database", server.DefaultDatabase,
		"a SQLite `file`, or a postgres:// URL for several replicas")
	flags.Int64Var(&f.AppID, "app-id", 0, "the GitHub App's id")
	flags.StringVar(&f.keyFile, "private-key-file", "", "the `file` with the App's private key")
	flags.DurationVar(&f.Grace, "grace", defaultGrace, "how long an app must be stuck before an alert is diagnosed")
	flags.StringSliceVar(&f.appRepos, "app-repo", nil,
		"the repo that defines some apps, as `GLOB[@CLUSTER]=OWNER/NAME`; repeatable")
	flags.BoolVar(&f.DryRun, "dry-run", false, "diagnose, and change nothing in any repo")
	flags.BoolVar(&f.Offline, "offline", false, "fetch no remote source")
	flags.BoolVar(&f.NoRenderCache, "no-render-cache", false, "render everything anew for each job")
	flags.StringSliceVar(&f.AllowedNetworks, "allow-network", nil,
		"a private `CIDR` range that remote sources may come from; repeatable")
	flags.StringVar(&f.live.ArgoCDServer, "argocd-server", "", "read an alerted app's status from this Argo CD `URL`")
	flags.StringVar(&f.live.ArgoCDCAFile, "argocd-ca-file", "",
		"the `file` with that server's certificate, if the system doesn't trust it")
	flags.BoolVar(&f.fromCluster, "from-cluster", false, "read the status from the Kubernetes API instead")
	flags.StringVar(&f.live.Kubeconfig, "kubeconfig", "",
		"the `file` for --from-cluster (default: kubectl's, or the pod's account)")
	flags.StringVar(&f.live.Namespace, "argocd-namespace", "", "the `namespace` of the Applications")
	flags.DurationVar(&f.live.Poll, "poll", 0, "look there for stuck apps this often, with no alert")
	flags.IntVar(&f.Workers, "workers", queue.DefaultWorkers, "how many incidents to work on at once")
	flags.IntVar(&f.MaxQueue, "max-queue", queue.DefaultMaxWaiting, "answer 503 while this many jobs wait")
	flags.Uint32Var(&f.repoMiB, "max-repo-size", server.DefaultMaxRepoSize>>20,
		"refuse a commit whose files take more `MiB`")
	flags.DurationVar(&f.JobTimeout, "job-timeout", sandbox.DefaultTimeout, "the time limit of one diagnosis")
	flags.Uint32Var(&f.memoryMiB, "job-memory", sandbox.DefaultMemory>>20, "the memory limit of one diagnosis, in `MiB`")
	flags.DurationVar(&f.RetryDelay, "retry-delay", queue.DefaultRetryDelay,
		"the wait after a job's first failure; it triples each time")
	flags.DurationVar(&f.RescueAfter, "rescue-after", queue.DefaultRescueAfter,
		"take over a job whose server has been silent this long")
	flags.DurationVar(&f.Drain, "drain", queue.DefaultDrain, "how long jobs get to finish at shutdown")
	flags.DurationVar(&f.Retention, "retention", queue.DefaultRetention, "how long finished jobs are kept")
	flags.StringVar(&f.WorkDir, "work-dir", "", "the `folder` for checkouts (default: the temporary folder)")
	flags.BoolVar(&f.debugLogs, "debug", false, "also log the server's own chores")
}

func (f *serveFlags) readCredentials() error {
	webhookSecret, alertToken := os.Getenv("SYNCMEND_WEBHOOK_SECRET"), os.Getenv("SYNCMEND_ALERT_TOKEN")
	var missing []string
	need := func(variable string, given bool) {
		if !given {
			missing = append(missing, variable)
		}
	}
	need("SYNCMEND_APP_ID", f.AppID != 0)
	need("SYNCMEND_PRIVATE_KEY_FILE", f.keyFile != "")
	need("SYNCMEND_WEBHOOK_SECRET", strings.TrimSpace(webhookSecret) != "")
	need("SYNCMEND_ALERT_TOKEN", strings.TrimSpace(alertToken) != "")
	if len(missing) > 0 {
		return fmt.Errorf("can't start without %s; 'syncmend app create' makes them", strings.Join(missing, ", "))
	}
	f.WebhookSecrets = []string{webhookSecret, os.Getenv("SYNCMEND_PREVIOUS_WEBHOOK_SECRET")}
	f.AlertTokens = []string{alertToken, os.Getenv("SYNCMEND_PREVIOUS_ALERT_TOKEN")}
	f.GitHubAPIURL = os.Getenv("GITHUB_API_URL")
	f.live.ArgoCDToken = strings.TrimSpace(os.Getenv("ARGOCD_AUTH_TOKEN"))
	var err error
	f.PrivateKey, err = os.ReadFile(f.keyFile)
	// The path is not repeated, since the key itself is often put in its place.
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("can't read the file that SYNCMEND_PRIVATE_KEY_FILE names: %w", failure.Err)
	}
	return err
}

func (f *serveFlags) convert() error {
	f.MaxRepoSize = int64(f.repoMiB) << 20
	f.JobMemory = int64(f.memoryMiB) << 20
	for _, text := range f.appRepos {
		apps, repo, ok := strings.Cut(text, "=")
		if !ok {
			return fmt.Errorf("--app-repo must be GLOB=OWNER/NAME or GLOB@CLUSTER=OWNER/NAME, not %q", text)
		}
		app, cluster, _ := strings.Cut(strings.TrimSpace(apps), "@")
		f.AppRepos = append(f.AppRepos, bot.AppRepo{App: app, Cluster: cluster, Repo: strings.TrimSpace(repo)})
	}
	switch fromAPI := f.live.ArgoCDServer != ""; {
	case fromAPI && f.fromCluster:
		return errors.New("give --argocd-server or --from-cluster, not both")
	case fromAPI || f.fromCluster:
		f.Live = &f.live
	case f.live.Poll != 0 || f.live.Kubeconfig != "":
		return errors.New("--poll and --kubeconfig need a live source: give --argocd-server or --from-cluster")
	}
	return nil
}

func newSandboxCommand() *cobra.Command {
	return &cobra.Command{
		Use: sandbox.Command, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return sandbox.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
