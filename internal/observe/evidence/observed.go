package evidence

import (
	"io"

	"github.com/syncmend/syncmend/internal/model"
)

// Observed is what one source tells, or several together.
type Observed struct {
	// Apps is nil if the source holds only other objects.
	Apps []model.Evidence
	// Snapshot is nil if the source holds no Kubernetes object.
	Snapshot *model.Snapshot
}

// ReadOne is ReadAll for a source that stands alone, and so must tell of something.
func ReadOne(r io.Reader) (Observed, error) {
	found, err := ReadAll(r)
	if err != nil {
		return Observed{}, err
	}
	found = Together(found)
	if found.IsEmpty() {
		return Observed{}, ErrNoApp
	}
	return found, nil
}

// IsEmpty reports whether there is neither an app nor an object, as after an empty List.
func (o Observed) IsEmpty() bool { return len(o.Apps) == 0 && len(o.Snapshot.All()) == 0 }

// Together joins several sources. Their order doesn't count.
func Together(sources ...Observed) Observed {
	var apps []model.Evidence
	var snapshots []*model.Snapshot
	for _, source := range sources {
		apps = append(apps, source.Apps...)
		snapshots = append(snapshots, source.Snapshot)
	}
	return Observed{Apps: Gather(apps), Snapshot: model.MergeSnapshots(snapshots...)}
}
