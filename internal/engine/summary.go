package engine

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/locate"
)

// schema is the version of the JSON report.
const schema = 1

// maxReasons bounds the gaps that one app's reason lists.
const maxReasons = 3

func appReports(graphs []*model.Graph, scope map[*model.App]bool) []model.AppReport {
	reports := []model.AppReport{}
	for _, graph := range graphs {
		for _, app := range graph.World.Apps {
			if scope[app] {
				reports = append(reports, appReport(graph.World, app))
			}
		}
	}
	return reports
}

func appReport(world *model.World, app *model.App) model.AppReport {
	report := model.AppReport{
		Name: app.Name, World: world.Name, Cluster: app.Cluster, Rendered: app.Rendered,
		Objects: len(app.Objects), Sources: append([]model.Source{}, app.Sources...),
	}
	var broken, unseen []string
	for _, gap := range app.Gaps {
		switch {
		case !gap.Broken:
			unseen = append(unseen, gap.Reason)
		case gap.Location.File == "" || strings.HasPrefix(gap.Reason, gap.Location.File):
			broken = append(broken, gap.Reason)
		default:
			broken = append(broken, gap.Location.String()+": "+gap.Reason)
		}
	}
	reasons := slices.Compact(slices.Concat(broken, unseen))
	if len(reasons) > maxReasons {
		reasons = append(reasons[:maxReasons], "and more")
	}
	report.Reason = strings.Join(reasons, "; ")
	report.Broken = len(broken) > 0
	return report
}

// notes gathers the remarks on the apps in scope. One that many apps share is given once.
func notes(lines *locate.Locator, result *Result, scope map[*model.App]bool, first []model.Note) []model.Note {
	all := slices.Concat(first, result.Repo.Notes)
	if readsOnlyOtherRepos(result.Repo) {
		all = append(all, model.Note{Message: "no app reads a path of this folder; it should be the top folder " +
			"of the repo that they name, or --repo-url should say so"})
	}
	for _, graph := range result.Graphs {
		all = append(all, setNotes([]*model.World{graph.World})...)
		for _, app := range graph.World.Apps {
			if !scope[app] {
				continue
			}
			for _, remark := range app.Remarks {
				all = append(all, model.Note{App: app.Name, Message: remark})
			}
			for _, idle := range rules.IdleSettings(graph, app) {
				at := resolve(lines, idle.At)
				all = append(all, model.Note{App: app.Name, Message: idle.Message, Location: &at})
			}
		}
	}
	var distinct []model.Note
	at := map[string]int{}
	for _, note := range all {
		key := note.Message
		if note.Location != nil {
			key += note.Location.String()
		}
		if i, seen := at[key]; !seen {
			at[key] = len(distinct)
			distinct = append(distinct, note)
		} else if distinct[i].App != note.App {
			distinct[i].App = ""
		}
	}
	return distinct
}

func setNotes(worlds []*model.World) []model.Note {
	var notes []model.Note
	for _, world := range worlds {
		for _, set := range world.Sets {
			for _, gap := range set.Gaps {
				note := model.Note{Message: "ApplicationSet " + set.Name + ": " + gap.Reason, Broken: gap.Broken}
				if gap.Location.File != "" {
					note.Location = &gap.Location
				}
				notes = append(notes, note)
			}
		}
	}
	return notes
}

func readsOnlyOtherRepos(repo *model.Repo) bool {
	readsGit := false
	for _, world := range repo.Worlds {
		for _, app := range world.Apps {
			for _, source := range app.Sources {
				wasRendered := source.Path != "" && app.Rendered != model.NotRendered
				if source.Local || wasRendered {
					return false
				}
				readsGit = readsGit || source.Path != ""
			}
		}
	}
	return readsGit
}
