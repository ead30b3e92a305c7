package evidence

import (
	"io"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// Observed is what one source tells, or several together.
type Observed struct {
	// Apps is nil if the source holds only other objects.
	Apps []model.Evidence
	// Snapshot is nil if the source holds no Kubernetes object.
	Snapshot *model.Snapshot
}

// IsEmpty reports whether there is neither an app nor an object, as after an empty List.
func (o Observed) IsEmpty() bool { return len(o.Apps) == 0 && len(o.Snapshot.All()) == 0 }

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

// FromSnapshot reads the Applications of a snapshot that syncmend took. A cluster and a file are both read through it,
// so that they give the same evidence.
func FromSnapshot(snapshot *model.Snapshot) Observed {
	found := Observed{Snapshot: snapshot}
	for _, app := range snapshot.List(argo.Group, argo.ApplicationKind, "") {
		if !slices.Contains(snapshot.Undiagnosed, app.Ref) {
			found.Apps = append(found.Apps, FromApplication(app.Body))
		}
	}
	if found.Apps == nil {
		// That no app is stuck is evidence too. With none at all, a fix would go on to patch every finding.
		found.Apps = []model.Evidence{{Recovered: true}}
	}
	return found
}

// Together joins sources, and gives each stuck app the error texts in its objects' events. Their order doesn't count.
func Together(sources ...Observed) Observed {
	var apps []model.Evidence
	var snapshots []*model.Snapshot
	for _, source := range sources {
		apps = append(apps, source.Apps...)
		snapshots = append(snapshots, source.Snapshot)
	}
	snapshot := model.MergeSnapshots(snapshots...)
	return Observed{Apps: Gather(withEvents(Gather(apps), snapshot)), Snapshot: snapshot}
}
