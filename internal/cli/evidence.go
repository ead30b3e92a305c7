package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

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
	flags := cmd.Flags()
	flags.StringArrayVar(&f.files, "evidence", nil,
		"an alert, an Application with its status, or an issue's text in `FILE`; - is standard input (repeatable)")
	flags.BoolVar(&f.ask, "live", false, "ask the cluster or Argo CD which apps are stuck")
	flags.StringVar(&f.live.Kubeconfig, "kubeconfig", "",
		"with --live, the kubeconfig `FILE` (default: as kubectl finds it)")
	flags.StringVar(&f.live.Context, "context", "", "with --live, the `NAME` of the kubeconfig's context")
	flags.StringVar(&f.live.Namespace, "app-namespace", "",
		"with --live, the `NAME` of the Applications' namespace (default: all that may be read)")
	flags.StringVar(&f.live.ArgoServer, "argocd-server", "",
		"with --live, ask the Argo CD at this `URL`, with the token in ARGOCD_AUTH_TOKEN")
	flags.StringVar(&f.live.CAFile, "argocd-ca", "", "with --argocd-server, trust the certificate in `FILE`")
	flags.DurationVar(&f.live.StuckAfter, "stuck-after", live.DefaultStuckAfter,
		"with --live, how long an app may be unsynced or unhealthy before it counts as stuck")
}

// gather reads the files and asks the cluster. apps are those that --app names.
func (f *evidenceFlags) gather(cmd *cobra.Command, apps []string) (evidence.Observed, error) {
	err := cmp.Or(
		refuseWithout(cmd, "live", "kubeconfig", "context", "app-namespace", "argocd-server", "stuck-after"),
		refuseWithout(cmd, "argocd-server", "argocd-ca"),
		refuseTogether(cmd, "ask either Argo CD or the cluster", "argocd-server", "kubeconfig", "context"),
	)
	if err != nil {
		return evidence.Observed{}, err
	}
	if f.ask && f.live.StuckAfter <= 0 {
		return evidence.Observed{}, errors.New("--stuck-after must be more than zero, such as 1s or 15m")
	}
	return await(cmd.Context(), func() (evidence.Observed, error) {
		found, err := f.readFiles(cmd, apps)
		switch {
		case err != nil:
		case f.ask:
			found.Apps, err = f.withLive(cmd, found.Apps)
		case len(f.files) > 0 && found.IsEmpty():
			err = fmt.Errorf("--evidence %s: %w", f.files[0], evidence.ErrNoApp)
		}
		return found, err
	})
}

func (f *evidenceFlags) readFiles(cmd *cobra.Command, apps []string) (evidence.Observed, error) {
	var sources []evidence.Observed
	for _, file := range f.files {
		found, err := readEvidence(file, cmd.InOrStdin())
		if err != nil {
			return evidence.Observed{}, fmt.Errorf("--evidence %s: %w", file, source.WithoutPath(err))
		}
		if len(apps) == 1 {
			for i := range found.Apps {
				found.Apps[i].App = cmp.Or(found.Apps[i].App, apps[0])
			}
		}
		sources = append(sources, found)
	}
	return evidence.Together(sources...), nil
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

// withLive adds what the cluster says. It asks about the apps of the files too, even if they are not yet stuck.
func (f *evidenceFlags) withLive(cmd *cobra.Command, fromFiles []model.Evidence) ([]model.Evidence, error) {
	opts := f.live
	opts.Token = os.Getenv("ARGOCD_AUTH_TOKEN")
	opts.Warn = func(message string) { warn(cmd, message) }
	var reported []string
	for _, e := range fromFiles {
		if !e.Recovered {
			reported = append(reported, path.Base(e.App))
		}
	}
	fromCluster, err := live.Survey(cmd.Context(), opts, reported...)
	if err != nil {
		return nil, fmt.Errorf("--live: %w", err)
	}
	all := evidence.Gather(append(fromFiles, fromCluster...))
	if !model.AnyStuck(all) {
		warn(cmd, "no app is stuck")
	}
	if len(all) == 0 {
		// With no evidence at all, fix would go on to patch every finding.
		return []model.Evidence{{Recovered: true}}, nil
	}
	return all, nil
}
