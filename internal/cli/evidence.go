package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/observe/live"
	"github.com/syncmend/syncmend/internal/source"
)

// evidenceFlags say where to learn which apps are stuck.
type evidenceFlags struct {
	files []string
	ask   bool
	live  live.Options
}

func (f *evidenceFlags) add(cmd *cobra.Command) {
	f.addFiles(cmd)
	cmd.Flags().BoolVar(&f.ask, "live", false, "ask the cluster or Argo CD which apps are stuck")
	f.addLiveSource(cmd, "with --live, ")
}

func (f *evidenceFlags) addFiles(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.files, "evidence", nil,
		"an alert, an issue's text, or live objects as kubectl prints them, in `FILE`; - is standard input (repeatable)")
}

// addLiveSource adds the flags that say where the cluster is. Each text starts with condition.
func (f *evidenceFlags) addLiveSource(cmd *cobra.Command, condition string) {
	flags := cmd.Flags()
	flags.StringVar(&f.live.Kubeconfig, "kubeconfig", "",
		condition+"the kubeconfig `FILE` (default: as kubectl finds it)")
	flags.StringVar(&f.live.Context, "context", "", condition+"the `NAME` of the kubeconfig's context")
	flags.StringVar(&f.live.Namespace, "app-namespace", "",
		condition+"the `NAME` of the Applications' namespace (default: all that may be read)")
	flags.StringVar(&f.live.ArgoServer, "argocd-server", "",
		condition+"ask the Argo CD at this `URL`, with the token in ARGOCD_AUTH_TOKEN")
	flags.StringVar(&f.live.CAFile, "argocd-ca", "", "with --argocd-server, trust the certificate in `FILE`")
	flags.DurationVar(&f.live.StuckAfter, "stuck-after", live.DefaultStuckAfter,
		condition+"how long an app may be unsynced or unhealthy before it counts as stuck")
}

func (f *evidenceFlags) checkLiveSource(cmd *cobra.Command) error {
	if cmd.Flags().Changed("stuck-after") && f.live.StuckAfter <= 0 {
		return errors.New("--stuck-after must be more than zero, such as 1s or 15m")
	}
	return cmp.Or(
		refuseWithout(cmd, "argocd-server", "argocd-ca"),
		refuseTogether(cmd, "ask either Argo CD or the cluster", "argocd-server", "kubeconfig", "context"),
	)
}

// gather reads the files and asks the cluster. apps are those that --app names.
func (f *evidenceFlags) gather(cmd *cobra.Command, apps []string) (evidence.Observed, error) {
	err := cmp.Or(
		refuseWithout(cmd, "live", "kubeconfig", "context", "app-namespace", "argocd-server", "stuck-after"),
		f.checkLiveSource(cmd),
	)
	if err != nil {
		return evidence.Observed{}, err
	}
	return await(cmd.Context(), func() (evidence.Observed, error) {
		sources, err := f.readFiles(cmd, apps)
		if err != nil {
			return evidence.Observed{}, err
		}
		if f.ask {
			return f.withLive(cmd, sources, apps)
		}
		found := evidence.Together(sources...)
		if len(f.files) > 0 && found.IsEmpty() {
			return found, fmt.Errorf("--evidence %s: %w", f.files[0], evidence.ErrNoApp)
		}
		// Objects alone don't say which app is stuck, but --app does.
		if len(f.files) > 0 && len(found.Apps) == 0 {
			for _, app := range apps {
				found.Apps = append(found.Apps, model.Evidence{App: app})
			}
		}
		return found, nil
	})
}

func (f *evidenceFlags) readFiles(cmd *cobra.Command, apps []string) ([]evidence.Observed, error) {
	var sources []evidence.Observed
	for _, file := range f.files {
		found, err := readEvidence(file, cmd.InOrStdin())
		if err != nil {
			return nil, fmt.Errorf("--evidence %s: %w", file, source.WithoutPath(err))
		}
		if len(apps) == 1 {
			for i := range found.Apps {
				found.Apps[i].App = cmp.Or(found.Apps[i].App, apps[0])
			}
		}
		sources = append(sources, found)
	}
	return sources, nil
}

func readEvidence(name string, stdin io.Reader) (evidence.Observed, error) {
	if name == "-" {
		return evidence.ReadAll(stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return evidence.Observed{}, err
	}
	defer file.Close()
	return evidence.ReadAll(file)
}

// withLive adds what the cluster says. It asks about the apps that --app and the files name, even if they are not yet
// stuck.
func (f *evidenceFlags) withLive(
	cmd *cobra.Command, files []evidence.Observed, apps []string,
) (evidence.Observed, error) {
	named := slices.Clone(apps)
	for _, e := range evidence.Together(files...).Apps {
		if !e.Recovered {
			named = append(named, e.App)
		}
	}
	fromCluster, err := f.survey(cmd, named)
	if errors.Is(err, live.ErrNoApplications) && len(files) > 0 {
		warn(cmd, "--live: "+err.Error())
	} else if err != nil {
		return evidence.Observed{}, fmt.Errorf("--live: %w", err)
	}
	found := evidence.Together(append(files, fromCluster)...)
	if len(found.Apps) == 0 {
		return found, fmt.Errorf("--live: %w", live.ErrNoApplications)
	}
	if !model.AnyStuck(found.Apps) {
		warn(cmd, noneStuck(found.Snapshot))
	}
	return found, nil
}

func (f *evidenceFlags) survey(cmd *cobra.Command, apps []string) (evidence.Observed, error) {
	opts := f.live
	opts.Token = os.Getenv("ARGOCD_AUTH_TOKEN")
	opts.Warn = func(message string) { warn(cmd, message) }
	var names []string
	for _, app := range apps {
		names = append(names, path.Base(app))
	}
	return live.Survey(cmd.Context(), opts, names...)
}

func noneStuck(snapshot *model.Snapshot) string {
	if snapshot == nil || len(snapshot.Undiagnosed) == 0 {
		return "no app is stuck"
	}
	subject := snapshot.Undiagnosed[0].Name + " is"
	if others := len(snapshot.Undiagnosed) - 1; others > 0 {
		subject = fmt.Sprintf("%s and %d more are", snapshot.Undiagnosed[0].Name, others)
	}
	return "no app is stuck, though " + subject + " not Synced and Healthy; " +
		"name one with --app, or lower --stuck-after"
}
