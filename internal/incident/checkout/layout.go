package checkout

import (
	"context"
	"slices"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/remote"
)

func layoutOnly(ctx context.Context, opts engine.Options) (*incident.Diagnosis, error) {
	session, err := engine.Open(opts)
	if err != nil {
		return nil, err
	}
	defer session.Tree.Close()
	defer session.Close()
	repo, err := session.Load(ctx, session.Tree)
	if err != nil {
		return nil, err
	}
	return &incident.Diagnosis{Layout: layoutOf(repo, nil)}, nil
}

// layoutOf takes a nil report to be about every app.
func layoutOf(repo *model.Repo, report *model.Report) incident.Layout {
	layout := incident.Layout{Tracks: map[string][]string{}}
	askedAbout := map[string]bool{}
	if report != nil {
		for _, app := range report.Apps {
			askedAbout[app.Name] = true
		}
	}
	for _, world := range repo.Worlds {
		for _, app := range world.Apps {
			layout.Tracks[app.Name] = sortedSet(append(layout.Tracks[app.Name], revisionsOf(app)...))
			for reader := app; reader != nil && (report == nil || askedAbout[app.Name]); reader = reader.Parent {
				layout.Reads = append(layout.Reads, revisionsOf(reader)...)
			}
			if app.Parent == nil {
				layout.RootFiles = append(layout.RootFiles, definingFile(app))
			}
		}
	}
	layout.Reads = sortedSet(layout.Reads)
	layout.RootFiles = sortedSet(layout.RootFiles)
	return layout
}

func revisionsOf(app *model.App) []string {
	var revisions []string
	for _, source := range app.Sources {
		if source.Local {
			revisions = append(revisions, remote.BranchName(source.Revision))
		}
	}
	return revisions
}

func definingFile(app *model.App) string {
	if app.Set != nil {
		return app.Set.Object.Origin.File
	}
	return app.Object.Origin.File
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// withoutBorrowedEdits turns a patch into advice if it edits a file that is another branch's.
func withoutBorrowedEdits(report *model.Report, borrowed map[string][]byte) {
	isBorrowed := func(edit model.Edit) bool { return borrowed[edit.Path] != nil }
	for _, finding := range report.Findings {
		if finding.Fix != nil && slices.ContainsFunc(finding.Fix.Edits, isBorrowed) {
			const advice = "The change also edits a file that only the default branch has. Make it on both branches."
			finding.Fix = &model.Fix{State: model.Advice, Advice: advice, Snippet: finding.Fix.Diff}
		}
	}
}
