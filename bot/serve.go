package bot

import (
	"context"
	"log/slog"
	"time"

	"github.com/syncmend/syncmend/internal/observe/live"
	"github.com/syncmend/syncmend/internal/server"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/sandbox"
)

// ServeOptions configure Serve. AppID, PrivateKey, WebhookSecrets and AlertTokens are required.
// Any other field that is left zero has the default of `syncmend serve`, except Grace.
type ServeOptions struct {
	// Listen is the host and port to serve on.
	Listen string
	// Database is the path of a SQLite file, or a postgres:// URL, which lets replicas share the work.
	Database string

	AppID int64
	// PrivateKey is the App's, in PEM form.
	PrivateKey   []byte
	GitHubAPIURL string
	// WebhookSecrets and AlertTokens each hold all that are valid, so two during a rotation.
	WebhookSecrets []string
	AlertTokens    []string

	// Grace is how long an app must have been stuck before an alert is diagnosed. Zero means at once.
	Grace time.Duration
	// AppRepos outrank the index from app to repo. The first that matches counts.
	AppRepos []AppRepo
	// Live, if given, is asked for an app's whole status before an alert is diagnosed.
	Live *LiveSource
	// DryRun changes nothing in any repo.
	DryRun bool

	// Offline fetches no remote source.
	Offline bool
	// NoRenderCache has each job render everything anew.
	NoRenderCache bool
	// AllowedNetworks are the private CIDR ranges or addresses from which remote sources may be fetched.
	AllowedNetworks []string

	// Workers is how many incidents this process works on at once.
	Workers int
	// MaxQueue is the number of waiting jobs from which webhooks get 503.
	MaxQueue int
	// MaxRepoSize, in bytes, limits a commit's files.
	MaxRepoSize int64
	// JobTimeout and JobMemory, in bytes, limit the process that diagnoses a repo.
	JobTimeout time.Duration
	JobMemory  int64
	// RetryDelay is the wait after a job's first failure. It triples with each further one.
	RetryDelay time.Duration
	// RescueAfter is how soon a job is taken over when its process has died.
	RescueAfter time.Duration
	// Drain is how long requests and jobs get to finish at the end.
	Drain time.Duration
	// Retention is how long finished jobs are kept.
	Retention time.Duration

	// WorkDir is where checkouts go. Empty means the system's temporary folder.
	WorkDir string
	// Executable is the syncmend binary of this version, copies of which diagnose the repos.
	// Empty means the running program, so any other program must set it.
	Executable string
	// Logger is given no secret. Nil means slog.Default.
	Logger *slog.Logger
}

// AppRepo says which repo defines some apps.
type AppRepo struct {
	// App is a name or a glob.
	App string
	// Cluster, unless empty, must equal the destination that the alert names.
	Cluster string
	// Repo is owner/name.
	Repo string
}

// LiveSource is Argo CD's API if ArgoCDServer is set, and otherwise the Kubernetes cluster that Argo CD runs on.
// It is only read.
type LiveSource struct {
	ArgoCDServer string
	ArgoCDToken  string
	// ArgoCDCAFile holds the certificate of a server that the system doesn't trust.
	ArgoCDCAFile string
	// Kubeconfig is a file. Empty means kubectl's default, or the pod's service account.
	Kubeconfig string
	// Namespace holds the Applications.
	Namespace string
	// Poll is how often stuck apps are looked for, with no alert. Zero means never.
	Poll time.Duration
}

// Serve runs the GitHub App and the alert receiver until ctx ends, and then drains. It returns nil after a clean stop.
func Serve(ctx context.Context, opts ServeOptions) error {
	config := server.Config{
		Listen: opts.Listen, Database: opts.Database, WorkDir: opts.WorkDir, Logger: opts.Logger,
		AppID: opts.AppID, PrivateKey: opts.PrivateKey, GitHubAPIURL: opts.GitHubAPIURL,
		WebhookSecrets: opts.WebhookSecrets, AlertTokens: opts.AlertTokens,
		Grace: opts.Grace, DryRun: opts.DryRun, MaxRepoSize: opts.MaxRepoSize,
		Queue: queue.Options{
			Workers: opts.Workers, MaxWaiting: opts.MaxQueue, RetryDelay: opts.RetryDelay,
			RescueAfter: opts.RescueAfter, Drain: opts.Drain, Retention: opts.Retention,
		},
		Sandbox: sandbox.Sandbox{
			Executable: opts.Executable, Timeout: opts.JobTimeout, Memory: opts.JobMemory,
			Offline: opts.Offline, NoRenderCache: opts.NoRenderCache, AllowedNetworks: opts.AllowedNetworks,
		},
	}
	for _, override := range opts.AppRepos {
		config.Overrides = append(config.Overrides, index.Override(override))
	}
	if source := opts.Live; source != nil {
		config.Poll = source.Poll
		config.Live = &live.Options{
			ArgoServer: source.ArgoCDServer, Token: source.ArgoCDToken, CAFile: source.ArgoCDCAFile,
			Kubeconfig: source.Kubeconfig, Namespace: source.Namespace, StuckAfter: opts.Grace,
		}
	}
	return server.Run(ctx, config)
}
