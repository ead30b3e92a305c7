package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/diagnose"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rules"
	"github.com/syncmend/syncmend/internal/suggest"
)

// ErrNoApplications means that the folder defines no app.
var ErrNoApplications = errors.New("found no Argo CD Application or ApplicationSet")

// UnknownAppError means that the repo defines no app of a name. Name is empty for evidence that names no one known app.
type UnknownAppError struct {
	Name    string
	Nearest []string
}

func (e *UnknownAppError) Error() string {
	if e.Name == "" {
		return "the evidence doesn't name exactly one app of this repo; give the output of: kubectl get application APP -n argocd -o json"
	}
	return fmt.Sprintf("this repo defines no app named %q%s", e.Name, offering(e.Nearest))
}

// Report says the same as a finding, for the caller whose evidence named the app.
func (e *UnknownAppError) Report() *model.Report {
	return &model.Report{Schema: schema, Apps: []model.AppReport{}, Findings: []*model.Finding{{
		ID: rules.ID(model.Other, e.Name, "undefined"), Rule: model.Other, Verdict: model.Unknown, Basis: model.Inferred,
		App: e.Name, Affects: []string{}, Chain: []model.Link{}, Message: e.Error(), Cause: true,
		Fix: &model.Fix{State: model.Advice, Advice: "Run syncmend in the repo that holds the app's Application. If an ApplicationSet " +
			"here makes it from what only a cluster knows, list the clusters in " + config.FileName + "."},
	}}}
}

func offering(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; the nearest names are: " + strings.Join(names, ", ")
}

// selection is what the flags and the evidence ask about.
type selection struct {
	worlds []*model.World
	// apps is nil when all are asked about.
	apps       map[*model.App]bool
	subjects   []diagnose.Subject
	byEvidence bool
	notes      []model.Note
}

func (s *Session) choose(repo *model.Repo) (selection, error) {
	chosen := selection{byEvidence: s.opts.Evidence != nil}
	if len(diagnose.AppNames(repo.Worlds)) == 0 {
		return chosen, noApplications(s.opts.Dir, repo)
	}
	var err error
	if chosen.worlds, err = worldsNamed(repo, s.opts.Worlds); err != nil {
		return chosen, err
	}
	if len(s.opts.Apps) > 0 || chosen.byEvidence {
		chosen.apps = map[*model.App]bool{}
	}
	for _, name := range s.opts.Apps {
		apps := diagnose.AppsNamed(chosen.worlds, name)
		if len(apps) == 0 {
			return chosen, chosen.unknown(name)
		}
		for _, app := range apps {
			chosen.apps[app] = true
		}
	}
	err = chosen.addSubjects(s.opts)
	return chosen, err
}

func (c *selection) addSubjects(opts Options) error {
	all := slices.Clone(opts.Evidence)
	for i := range all {
		if all[i].App == "" && len(opts.Apps) == 1 {
			all[i].App = opts.Apps[0]
		}
	}
	subjects, undefined, recovered := diagnose.Subjects(c.worlds, all)
	if len(subjects) == 0 && len(undefined) > 0 {
		return c.unknown(undefined[0])
	}
	for _, name := range undefined {
		c.notes = append(c.notes, model.Note{App: name, Message: c.unknown(name).Error()})
	}
	if len(subjects) == 0 && len(recovered) > 0 {
		c.notes = append(c.notes, model.Note{Message: "the evidence shows no app that is still stuck"})
	}
	for _, subject := range subjects {
		if len(opts.Apps) > 0 && !slices.ContainsFunc(subject.Apps, func(app *model.App) bool { return c.apps[app] }) {
			continue
		}
		c.subjects = append(c.subjects, subject)
	}
	for app := range diagnose.Stuck(c.subjects) {
		c.apps[app] = true
	}
	return nil
}

func (c *selection) unknown(name string) error {
	return &UnknownAppError{Name: name, Nearest: suggest.Nearest(name, diagnose.AppNames(c.worlds))}
}

// noApplications adds why a file that might have held one couldn't be read.
func noApplications(dir string, repo *model.Repo) error {
	var why strings.Builder
	for _, note := range slices.Concat(repo.Notes, setNotes(repo.Worlds)) {
		why.WriteString("; ")
		if note.Location != nil {
			why.WriteString(note.Location.String() + ": ")
		}
		why.WriteString(note.Message)
	}
	return fmt.Errorf("%w in %s%s", ErrNoApplications, dir, why.String())
}

func worldsNamed(repo *model.Repo, names []string) ([]*model.World, error) {
	var known []string
	for _, world := range repo.Worlds {
		known = append(known, world.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("this repo has no world named %q; it has: %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(repo.Worlds), func(w *model.World) bool { return len(names) > 0 && !slices.Contains(names, w.Name) }), nil
}

// scope is the chosen apps and all that they wait for.
func (c *selection) scope(graphs []*model.Graph) map[*model.App]bool {
	scope := map[*model.App]bool{}
	for _, graph := range graphs {
		var add func(app *model.App)
		addProviders := func(need *model.Need) {
			for _, provider := range need.Providers {
				add(provider.Node.App)
			}
		}
		add = func(app *model.App) {
			if scope[app] {
				return
			}
			scope[app] = true
			if need := graph.Project[app]; need != nil {
				addProviders(need)
			}
			for _, node := range graph.Nodes[app] {
				if node.Child != nil && c.apps[app] {
					add(node.Child)
				}
				for _, need := range node.Needs {
					if need.Bite != model.Soft {
						addProviders(need)
					}
				}
			}
		}
		for _, app := range graph.World.Apps {
			if c.apps == nil || c.apps[app] {
				add(app)
			}
		}
	}
	return scope
}

func (s *Session) ignores(finding *model.Finding) bool {
	fits := func(glob, text string) bool {
		ok, _ := doublestar.Match(glob, text)
		return glob == "" || ok
	}
	return slices.ContainsFunc(s.settings.Ignore, func(ignore config.Ignore) bool {
		inPath := fits(ignore.Path, finding.Location.File) || fits(strings.TrimSuffix(ignore.Path, "/")+"/**", finding.Location.File)
		return fits(ignore.App, finding.App) && fits(ignore.Rule, finding.Rule) && inPath
	})
}
