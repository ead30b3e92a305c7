package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/engine"
)

// failed returns the error of a run. Evidence about an app that the repo lacks is no error of the user's, though:
// the app is reported as unexplained.
func (f *reportFlags) failed(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*engine.UnknownAppError](err)
	if !ok || unknown.Name == "" || given(cmd, "app") {
		return err
	}
	if err := f.print(cmd, unknown.Report(), nil); err != nil {
		return err
	}
	return errFindings
}
