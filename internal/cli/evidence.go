package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/model"
)

// evidenceFlags say where to learn which apps are stuck.
type evidenceFlags struct {
	files                       []string
	live                        bool
	kubeconfig, context, server string
	stuckAfter                  time.Duration
}

func (f *evidenceFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.files, "evidence", nil, "an alert, an Application with its status, or an issue's text in `FILE`; - is standard input (repeatable)")
	flags.BoolVar(&f.live, "live", false, "ask the cluster or Argo CD which apps are stuck")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "with --live, the kubeconfig `FILE` (default: as kubectl finds it)")
	flags.StringVar(&f.context, "context", "", "with --live, the `NAME` of the kubeconfig's context")
	flags.StringVar(&f.server, "argocd-server", "", "with --live, ask the Argo CD at this `URL`, with the token in ARGOCD_AUTH_TOKEN")
	flags.DurationVar(&f.stuckAfter, "stuck-after", 15*time.Minute, "with --live, how long an app may be unsynced or unhealthy before it counts as stuck")
}

func (f *evidenceFlags) gather(cmd *cobra.Command) ([]model.Evidence, error) {
	err := cmp.Or(
		refuseWithout(cmd, "live", "kubeconfig", "context", "argocd-server", "stuck-after"),
		refuseTogether(cmd, "ask either Argo CD or the cluster", "argocd-server", "kubeconfig", "context"),
	)
	if err != nil {
		return nil, err
	}
	if f.stuckAfter < 0 {
		return nil, errors.New("--stuck-after can't be negative")
	}
	return await(cmd.Context(), func() ([]model.Evidence, error) {
		var all []model.Evidence
		for _, file := range f.files {
			found, err := readEvidence(file, cmd.InOrStdin())
			if err != nil {
				return nil, fmt.Errorf("--evidence %s: %w", file, withoutPath(err))
			}
			all = append(all, found...)
		}
		if !f.live {
			return all, nil
		}
		stuck, err := f.askLive(cmd)
		return append(all, stuck...), err
	})
}

func readEvidence(name string, stdin io.Reader) ([]model.Evidence, error) {
	if name == "-" {
		return pendingEvidence(stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return pendingEvidence(file)
}

func (f *evidenceFlags) askLive(cmd *cobra.Command) ([]model.Evidence, error) {
	return nil, errors.ErrUnsupported
}

func pendingEvidence(io.Reader) ([]model.Evidence, error) { return nil, errors.ErrUnsupported }
