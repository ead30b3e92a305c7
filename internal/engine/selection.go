package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/diagnose"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/text/suggest"
)

// selection is what the flags and the evidence ask about.
type selection struct {
	worlds []*model.World
	// apps is nil when all are asked about.
	apps     map[*model.App]bool
	subjects []diagnose.Subject
	// stuck holds the subjects, and the other stuck apps, which may be what a subject waits for.
	stuck   []diagnose.Subject
	healthy map[*model.App]bool
	notes   []model.Note
	unread  []model.Note
}

func (s *Session) choose(repo *model.Repo) (selection, error) {
	chosen := selection{unread: brokenParents(repo)}
	if len(appNames(repo.Worlds)) == 0 {
		return chosen, noApplications(s.opts.Dir, repo)
	}
	var err error
	if chosen.worlds, err = worldsNamed(repo, s.opts.Worlds); err != nil {
		return chosen, err
	}
	opts := s.opts
	opts.Evidence = append(slices.Clip(opts.Evidence), shownByObjects(chosen.worlds, opts.Evidence, opts.Snapshot)...)
	if len(opts.Apps) > 0 || opts.Evidence != nil {
		chosen.apps = map[*model.App]bool{}
	}
	for _, name := range s.opts.Apps {
		if name == "" {
			return chosen, errors.New("an app's name can't be empty")
		}
		apps := appsNamed(chosen.worlds, name)
		if len(apps) == 0 {
			return chosen, chosen.unknown(name)
		}
		for _, app := range apps {
			chosen.apps[app] = true
		}
	}
	err = chosen.addSubjects(opts)
	return chosen, err
}

func (c *selection) addSubjects(opts Options) error {
	all := slices.Clone(opts.Evidence)
	for i := range all {
		if all[i].App == "" && len(opts.Apps) == 1 {
			all[i].App = opts.Apps[0]
		}
	}
	found := match(c.worlds, all, opts.Snapshot)
	subjects, undefined := found.subjects, found.undefined
	c.healthy = found.healthy
	if opts.Snapshot != nil {
		// A cluster has events of much that no app of this repo made.
		undefined = slices.DeleteFunc(undefined, func(name string) bool { return name == "" })
	}
	c.stuck = subjects
	if len(subjects) == 0 && slices.Contains(undefined, "") {
		text := all[slices.IndexFunc(all, func(e model.Evidence) bool { return e.App == "" })].Text
		return &UnknownAppError{Nearest: evidence.MatchApps(text, appNames(c.worlds))}
	}
	if len(subjects) == 0 && len(undefined) > 0 {
		return c.unknown(undefined[0])
	}
	for _, name := range undefined {
		c.notes = append(c.notes, model.Note{App: name, Message: c.unknown(name).Error()})
	}
	if len(subjects) == 0 && found.anyRecovered {
		c.notes = append(c.notes, model.Note{Message: "the evidence shows no app that is still stuck"})
	}
	for _, subject := range subjects {
		if len(opts.Apps) > 0 && !slices.ContainsFunc(subject.Apps, func(app *model.App) bool { return c.apps[app] }) {
			continue
		}
		c.subjects = append(c.subjects, subject)
	}
	isAboutOneApp := len(subjects) == 1 && len(undefined) == 0 && !found.anyRecovered
	if isAboutOneApp && len(c.subjects) == 0 {
		return fmt.Errorf("the evidence is about %q, which is not among the apps asked for", subjects[0].Evidence.App)
	}
	for app := range diagnose.StuckApps(c.subjects) {
		c.apps[app] = true
	}
	return nil
}

func (c *selection) unknown(name string) error {
	return &UnknownAppError{Name: name, Nearest: suggest.Nearest(name, appNames(c.worlds)), Unread: c.unread}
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
	isLeftOut := func(world *model.World) bool { return len(names) > 0 && !slices.Contains(names, world.Name) }
	return slices.DeleteFunc(slices.Clone(repo.Worlds), isLeftOut), nil
}
