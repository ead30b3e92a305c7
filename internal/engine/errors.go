package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/model"
)

// ErrNoApplications means that the folder defines no app.
var ErrNoApplications = errors.New("found no Argo CD Application or ApplicationSet")

// UnknownAppError means that the repo defines no app of a name. Name is empty for evidence that names no one known app.
type UnknownAppError struct {
	Name    string
	Nearest []string
	// Unread are the files that might have defined it and don't parse.
	Unread []model.Note
}

func (e *UnknownAppError) Error() string {
	if e.Name == "" && len(e.Nearest) > 0 {
		return "the evidence names several apps (" + strings.Join(e.Nearest, ", ") +
			"); say which one is stuck, as --app does"
	}
	if e.Name == "" {
		return "the evidence names no app of this repo; give the output of: " + argo.GetCommand("APP", "")
	}
	return fmt.Sprintf("this repo defines no app named %q%s%s", e.Name, offering(e.Nearest), listNotes(e.Unread))
}

// Report says the same as a finding, for the caller whose evidence named the app.
func (e *UnknownAppError) Report() *model.Report {
	return &model.Report{Schema: schema, Apps: []model.AppReport{}, Findings: []*model.Finding{{
		ID: rules.ID(rules.Other, e.Name, "undefined"), Rule: rules.Other, Verdict: model.Unknown, Basis: model.Inferred,
		App: e.Name, Affects: []string{}, Chain: []model.Link{}, Message: e.Error(), Cause: true,
		Fix: &model.Fix{State: model.Advice, Advice: "Run syncmend in the repo that holds the app's Application. " +
			"If an ApplicationSet here makes it from what only a cluster knows, " +
			"list the clusters in " + config.FileName + "."},
	}}}
}

func offering(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; the nearest names are: " + strings.Join(names, ", ")
}

// noApplications adds why a file that might have held one couldn't be read.
func noApplications(dir string, repo *model.Repo) error {
	return fmt.Errorf("%w in %s%s", ErrNoApplications, dir, listNotes(slices.Concat(repo.Notes, setNotes(repo.Worlds))))
}

func listNotes(notes []model.Note) string {
	var text strings.Builder
	for _, note := range notes[:min(len(notes), maxReasons)] {
		text.WriteString("; ")
		if note.Location != nil && !strings.HasPrefix(note.Message, note.Location.File) {
			text.WriteString(note.Location.String() + ": ")
		}
		text.WriteString(note.Message)
	}
	return text.String()
}

// brokenParents lists the errors that may hide an Application: those of sets, and of apps that deliver others.
func brokenParents(repo *model.Repo) []model.Note {
	var notes []model.Note
	add := func(gaps []model.Gap) {
		for _, gap := range gaps {
			if gap.Broken {
				notes = append(notes, model.Note{Message: gap.Reason, Location: &gap.Location})
			}
		}
	}
	for _, note := range repo.Notes {
		if note.Broken {
			notes = append(notes, note)
		}
	}
	for _, world := range repo.Worlds {
		for _, set := range world.Sets {
			add(set.Gaps)
		}
		for _, app := range world.Apps {
			hasArgoObjects := slices.ContainsFunc(app.Objects, func(o *model.Object) bool { return o.Group == argo.Group })
			if hasArgoObjects || app.Namespace == app.Object.Namespace {
				add(app.Gaps)
			}
		}
	}
	return notes
}
