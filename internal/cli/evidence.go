package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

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
	flags.StringArrayVar(&f.files, "evidence", nil, "an alert, an Application with its status, or an issue's text in `FILE`; - is standard input (repeatable)")
	flags.BoolVar(&f.ask, "live", false, "ask the cluster or Argo CD which apps are stuck")
	flags.StringVar(&f.live.Kubeconfig, "kubeconfig", "", "with --live, the kubeconfig `FILE` (default: as kubectl finds it)")
	flags.StringVar(&f.live.Context, "context", "", "with --live, the `NAME` of the kubeconfig's context")
	flags.StringVar(&f.live.Namespace, "app-namespace", "", "with --live, the `NAME` of the Applications' namespace (default: all that may be read)")
	flags.StringVar(&f.live.ArgoServer, "argocd-server", "", "with --live, ask the Argo CD at this `URL`, with the token in ARGOCD_AUTH_TOKEN")
	flags.StringVar(&f.live.CAFile, "argocd-ca", "", "with --argocd-server, trust the certificate in `FILE`")
	flags.DurationVar(&f.live.StuckAfter, "stuck-after", live.DefaultStuckAfter, "with --live, how long an app may be unsynced or unhealthy before it counts as stuck")
}

func (f *evidenceFlags) gather(cmd *cobra.Command) ([]model.Evidence, error) {
	err := cmp.Or(
		refuseWithout(cmd, "live", "kubeconfig", "context", "app-namespace", "argocd-server", "stuck-after"),
		refuseWithout(cmd, "argocd-server", "argocd-ca"),
		refuseTogether(cmd, "ask either Argo CD or the cluster", "argocd-server", "kubeconfig", "context"),
	)
	if err != nil {
		return nil, err
	}
	if f.ask && f.live.StuckAfter <= 0 {
		return nil, errors.New("--stuck-after must be more than zero, such as 1s or 15m")
	}
	return await(cmd.Context(), func() ([]model.Evidence, error) {
		var all []model.Evidence
		for _, file := range f.files {
			found, err := readEvidence(file, cmd.InOrStdin())
			if err != nil {
				return nil, fmt.Errorf("--evidence %s: %w", file, source.WithoutPath(err))
			}
			all = append(all, found...)
		}
		if !f.ask {
			return all, nil
		}
		stuck, err := f.askLive(cmd)
		return append(all, stuck...), err
	})
}

func readEvidence(name string, stdin io.Reader) ([]model.Evidence, error) {
	if name == "-" {
		return evidence.Read(stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return evidence.Read(file)
}

func (f *evidenceFlags) askLive(cmd *cobra.Command) ([]model.Evidence, error) {
	opts := f.live
	opts.Token = os.Getenv("ARGOCD_AUTH_TOKEN")
	opts.Warn = func(message string) { warn(cmd, message) }
	stuck, err := live.Stuck(cmd.Context(), opts)
	if err != nil {
		return nil, fmt.Errorf("--live: %w", err)
	}
	if len(stuck) == 0 {
		warn(cmd, "no app is stuck")
		// With no evidence at all, fix would go on to patch every finding.
		stuck = []model.Evidence{{Recovered: true}}
	}
	return stuck, nil
}
