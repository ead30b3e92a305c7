package discover

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/text"
)

// maxSurveys bounds how often the survey starts again because it has learnt another name of the repo.
const maxSurveys = 3

// topApp is an Application or an ApplicationSet of a candidate.
type topApp struct {
	*candidate
	*node
	// object is the candidate's own, where the node may hold an equal one from another file.
	object *model.Object
	all    []*node
}

// findRoots returns the top apps that a person applies.
func (ld *load) findRoots(ctx context.Context) ([]*topApp, error) {
	ld.repo.learn(ld.writtenApps())
	for attempt := 1; ; attempt++ {
		ld.notes = nil
		ld.passedOver = nil
		ld.notedUnused = map[string]bool{}
		s := &survey{load: ld, setting: ld.firstSetting(ld.finder(nil)), nodes: map[nodeID]*node{}, asked: -1}
		roots, err := s.roots(ctx)
		if err != nil || s.asked < 0 || s.asked == len(ld.repo.names) || attempt == maxSurveys {
			return roots, err
		}
	}
}

// writtenApps returns the Applications and ApplicationSets that can be read without rendering.
func (ld *load) writtenApps() []*model.Object {
	var apps []*model.Object
	for _, f := range ld.index.files {
		if f.mentionsApps && ld.index.chartOf(f.name) == "" && ld.unusedPath(f.name) == "" {
			objects, _ := f.objects() // A candidate reports its own error.
			apps = append(apps, appsAmong(objects)...)
		}
	}
	return apps
}

func (s *survey) roots(ctx context.Context) ([]*topApp, error) {
	var active, unused []*candidate
	for _, c := range s.candidates(s.layout) {
		if c.unusedPath == "" {
			active = append(active, c)
		} else {
			unused = append(unused, c)
		}
	}
	topApps, err := s.followCandidates(ctx, active)
	if err != nil {
		return nil, err
	}
	unused = s.unread(unused)
	// What looks unused is deployed after all if the repo has nothing else, or if the evidence names it.
	if missing := s.missing(); len(topApps) == 0 || len(missing) > 0 {
		usedAfterAll, err := s.followCandidates(ctx, unused)
		if err != nil {
			return nil, err
		}
		if len(topApps) > 0 {
			usedAfterAll = slices.DeleteFunc(usedAfterAll, func(r *topApp) bool {
				return !slices.ContainsFunc(missing, r.yields)
			})
		}
		topApps = append(topApps, usedAfterAll...)
		unused = slices.DeleteFunc(unused, func(c *candidate) bool {
			return slices.ContainsFunc(usedAfterAll, func(r *topApp) bool { return r.candidate == c })
		})
	}
	s.noteUnused(unused)
	return s.withUnwrittenParents(ctx, s.withoutChartDefaults(rootsAmong(topApps)))
}

func (r *topApp) yields(name string) bool {
	return slices.ContainsFunc(r.all, func(n *node) bool { return n.app != nil && answersTo(n.app, name) })
}

// missing names the apps of the evidence that the survey hasn't met.
func (s *survey) missing() []string {
	return slices.DeleteFunc(s.wanted(), func(name string) bool {
		for _, n := range s.nodes {
			if n.app != nil && answersTo(n.app, name) {
				return true
			}
		}
		return false
	})
}

// unread drops the candidates that an app is known to apply.
func (s *survey) unread(candidates []*candidate) []*candidate {
	read := map[string]bool{}
	for _, n := range s.nodes {
		for _, name := range n.reads {
			read[name] = true
		}
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return read[c.key()] })
}

// followCandidates takes the forms in turn, because each often turns out to apply the later ones.
// Those then need no render of their own.
func (s *survey) followCandidates(ctx context.Context, candidates []*candidate) ([]*topApp, error) {
	var topApps []*topApp
	var withoutApps []*candidate
	for _, f := range []form{plainFile, overlay, chart, chartEnvironment, chartValues} {
		round := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.form != f })
		if f != plainFile {
			round = s.unread(round)
		}
		round, err := s.openAll(ctx, round)
		if err != nil {
			return nil, err
		}
		var manifests []appManifest
		first := len(topApps)
		for _, c := range round {
			apps := s.appsOf(c)
			if len(apps) == 0 || f == plainFile {
				withoutApps = append(withoutApps, c)
			}
			for _, object := range apps {
				manifests = append(manifests, c.appManifest(object))
				topApps = append(topApps, &topApp{candidate: c, object: object})
			}
		}
		nodes, err := s.follow(ctx, manifests)
		if err != nil {
			return nil, err
		}
		for i, n := range nodes {
			topApps[first+i].node = n
			topApps[first+i].all = closure(n)
		}
	}
	for _, c := range s.unread(withoutApps) {
		s.noteGaps(c)
	}
	return topApps, nil
}

func (s *survey) openAll(ctx context.Context, candidates []*candidate) ([]*candidate, error) {
	split, err := mapParallel(ctx, candidates, s.byEnvironment)
	if err != nil {
		return nil, err
	}
	return mapParallel(ctx, slices.Concat(split...), s.open)
}

// appManifest counts as a guess if whoever applies the candidate gives it values that we lack.
func (c *candidate) appManifest(object *model.Object) appManifest {
	lacksValues := len(c.blanks) > 0 || hasPlaceholder(object.Name)
	return appManifest{appset.App{Object: object, Guessed: lacksValues}, argo.InCluster}
}

// open reads or renders a candidate.
func (s *survey) open(ctx context.Context, c *candidate) (*candidate, error) {
	if c.form == plainFile {
		var err error
		if c.objects, err = s.index.byName[c.path].objects(); err != nil {
			gap := model.Gap{Reason: err.Error(), Location: model.Location{File: c.path}}
			if unreadable, ok := errors.AsType[*manifest.Error](err); ok {
				gap = model.Gap{Reason: unreadable.Cause, Location: unreadable.Location}
			}
			c.gaps = []model.Gap{gap}
		}
		return c, nil
	}
	app, err := manifest.FromFields(c.application(unnamedRepo), model.Origin{Kind: model.FromManifest, File: c.key()})
	if err != nil {
		return nil, err
	}
	result, err := s.render(ctx, app.Name, app, s.setting, nil)
	c.objects = result.Objects
	c.gaps = result.Gaps
	return c, err
}

// appsOf returns the apps of a candidate that can be scanned.
// If an overlay doesn't build, its files are read as they stand.
func (s *survey) appsOf(c *candidate) []*model.Object {
	objects := c.objects
	if c.form == overlay && len(objects) == 0 && len(c.gaps) > 0 {
		s.noteGaps(c)
		for _, name := range s.layout.parts(c.path) {
			if f := s.index.byName[name]; f != nil && f.mentionsApps && s.index.chartOf(name) == "" {
				written, _ := f.objects() // The overlay's own gap is reported.
				objects = append(objects, written...)
			}
		}
	}
	return slices.DeleteFunc(appsAmong(objects), func(object *model.Object) bool {
		reason := whyNotScannable(object)
		if reason == "" && c.form == plainFile && s.isStarter(object) && !slices.Contains(s.wanted(), object.Name) {
			reason = "it looks like a starter to copy, as the repo doesn't have its path"
		}
		if reason != "" {
			s.passedOver = append(s.passedOver, leftOut{object, reason})
		}
		return reason != ""
	})
}

func (s *survey) noteGaps(c *candidate) {
	onlyMentionsApps := c.form == plainFile && !s.index.byName[c.path].definesApps
	if len(c.gaps) == 0 || onlyMentionsApps {
		return
	}
	what := c.key() + " seems to yield Applications, and can't be rendered"
	if c.form == plainFile {
		what = "this file seems to hold an Application, and can't be read"
	}
	note := noteAt(c.gaps[0].Location, "%s: %s", what, c.gaps[0].Reason)
	note.Broken = true
	s.addNote(note)
}

func (s *survey) noteUnused(unused []*candidate) {
	counts := map[string]int{}
	for _, c := range unused {
		counts[c.unusedPath]++
		for _, part := range s.layout.parts(c.path) {
			s.notedUnused[part] = true
		}
	}
	for _, unusedPath := range slices.Sorted(maps.Keys(counts)) {
		if isKustomization(unusedPath) {
			files := text.Count(counts[unusedPath], "file")
			s.note(model.Location{File: unusedPath}, "left out %s of Applications, commented out here", files)
		} else {
			s.note(model.Location{},
				"left out the Applications in %s, which nothing deploys; name it with --root to scan them", unusedPath)
		}
	}
}

// withoutChartDefaults drops a chart's own values as an environment when production has a file of its own.
func (s *survey) withoutChartDefaults(topApps []*topApp) []*topApp {
	hasProduction := map[string]bool{}
	for _, app := range topApps {
		if len(app.values) > 0 && productionWord.MatchString(app.environment) {
			hasProduction[app.path] = true
		}
	}
	return slices.DeleteFunc(topApps, func(app *topApp) bool {
		onlyByDefault := hasProduction[app.path] && len(app.values) == 0
		if onlyByDefault {
			reason := "only the chart's default values yield it, and production has a values file of its own"
			s.passedOver = append(s.passedOver, leftOut{app.object, reason})
		}
		return onlyByDefault
	})
}
