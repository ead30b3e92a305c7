package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

type snapshotCommand struct {
	source evidenceFlags
	apps   []string
}

func newSnapshotCommand() *cobra.Command {
	var snapshot snapshotCommand
	cmd := &cobra.Command{
		Use:   "snapshot [DIR]",
		Short: "Print what --live reads from the cluster",
		Long: `Print the Applications, and the live objects that the stuck ones need, as one List in JSON.
Pass it to --evidence to repeat a diagnosis offline. It holds no Secret's value, and other
credentials are masked. The snapshot doesn't depend on DIR.`,
		Example: `  syncmend snapshot > snapshot.json
  syncmend fix --evidence snapshot.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: snapshot.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&snapshot.apps, "app", nil,
		"also read the app of this `NAME`, though it isn't stuck (repeatable)")
	// So that the flags of a diagnosis can be repeated as they are.
	flags.Bool("live", true, "may be given, and is implied")
	_ = flags.MarkHidden("live")
	snapshot.source.addLiveSource(cmd, "")
	return cmd
}

func (s *snapshotCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		if err := requireFolder(args[0]); err != nil {
			return err
		}
	}
	if err := s.source.checkLiveSource(cmd); err != nil {
		return err
	}
	found, err := await(cmd.Context(), func() (evidence.Observed, error) { return s.source.survey(cmd, s.apps) })
	if err != nil {
		return err
	}
	if !model.AnyStuck(found.Apps) {
		warn(cmd, noneStuck(found.Snapshot))
	}
	for _, permission := range found.Snapshot.MissingPermissions() {
		warn(cmd, "some objects are unseen for want of the permission: "+permission)
	}
	list, err := encodeSnapshot(found.Snapshot)
	if err != nil {
		return err
	}
	if len(list) > evidence.MaxSize {
		warn(cmd, fmt.Sprintf("--evidence takes at most %d MiB, and this is more; try --app-namespace", evidence.MaxSize>>20))
	}
	return output(cmd, func(w io.Writer) error {
		_, err := w.Write(append(list, '\n'))
		return err
	})
}

// encodeSnapshot indents, so that a person can read what they share, unless that makes it too large to read back.
func encodeSnapshot(snapshot *model.Snapshot) ([]byte, error) {
	list, err := json.MarshalIndent(snapshot, "", " ")
	if err != nil || len(list) < evidence.MaxSize {
		return list, err
	}
	return json.Marshal(snapshot)
}
