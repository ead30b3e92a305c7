package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/engine"
)

// prFlags are the flags of `fix --pr`.
type prFlags struct{}

func (*prFlags) add(cmd *cobra.Command) {
	cmd.Flags().Bool("pr", false, "open or update a draft pull request, and leave the work tree alone")
}

func (*prFlags) run(*cobra.Command, engine.Options, *reportFlags) error { return errors.ErrUnsupported }
