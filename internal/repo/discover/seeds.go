package discover

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// maxSurveys bounds how often the survey starts again because it has learnt another name of the repo.
const maxSurveys = 3

// seed is an Application or an ApplicationSet of a candidate.
type seed struct {
	*candidate
	*node
	// object is the candidate's own, where the node may hold an equal one from another file.
	object *model.Object
	all    []*node
}

// findRoots returns the seeds that a person applies.
func (ld *load) findRoots(ctx context.Context) ([]*seed, error) {
	l := newLayout(ld.index)
	ld.repo.learn(ld.writtenApps())
	for attempt := 1; ; attempt++ {
		ld.notes = nil
		s := &survey{load: ld, setting: ld.firstSetting(ld.finder(nil)), nodes: map[nodeID]*node{}, asked: -1}
		roots, err := s.roots(ctx, l)
		if err != nil || s.asked < 0 || s.asked == len(ld.repo.names) || attempt == maxSurveys {
			return roots, err
		}
	}
}

// writtenApps returns the Applications and ApplicationSets that can be read without rendering.
func (ld *load) writtenApps() []*model.Object {
	var apps []*model.Object
	for _, f := range ld.index.files {
		if f.mentionsApps && ld.index.chartOf(f.name) == "" && ld.shelf(f.name) == "" {
			objects, _ := f.objects() // A candidate reports its own error.
			apps = append(apps, appsAmong(objects)...)
		}
	}
	return apps
}

func (s *survey) roots(ctx context.Context, l *layout) ([]*seed, error) {
	var active, shelved []*candidate
	for _, c := range s.candidates(l) {
		if c.shelf == "" {
			active = append(active, c)
		} else {
			shelved = append(shelved, c)
		}
	}
	seeds, err := s.sow(ctx, l, active)
	if err != nil {
		return nil, err
	}
	shelved = s.unread(shelved)
	// What looks shelved is deployed after all if the repo has nothing else, or if the evidence names it.
	if missing := s.missing(); len(seeds) == 0 || len(missing) > 0 {
		revived, err := s.sow(ctx, l, shelved)
		if err != nil {
			return nil, err
		}
		if len(seeds) > 0 {
			revived = slices.DeleteFunc(revived, func(r *seed) bool { return !slices.ContainsFunc(missing, r.yields) })
		}
		seeds = append(seeds, revived...)
		shelved = slices.DeleteFunc(shelved, func(c *candidate) bool {
			return slices.ContainsFunc(revived, func(r *seed) bool { return r.candidate == c })
		})
	}
	s.noteShelved(shelved)
	return withoutChartDefaults(unreached(seeds)), nil
}

func (r *seed) yields(name string) bool {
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

// sow takes the forms in turn, because each often turns out to apply the later ones, which then need no render of their own.
func (s *survey) sow(ctx context.Context, l *layout, candidates []*candidate) ([]*seed, error) {
	var seeds []*seed
	var barren []*candidate
	for _, f := range []form{plainFile, overlay, chart, chartEnvironment, chartValues} {
		round := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.form != f })
		if f != plainFile {
			round = s.unread(round)
		}
		round, err := s.openAll(ctx, round)
		if err != nil {
			return nil, err
		}
		var leads []lead
		first := len(seeds)
		for _, c := range round {
			apps := s.appsOf(l, c)
			if len(apps) == 0 || f == plainFile {
				barren = append(barren, c)
			}
			for _, object := range apps {
				leads = append(leads, c.lead(object))
				seeds = append(seeds, &seed{candidate: c, object: object})
			}
		}
		nodes, err := s.follow(ctx, leads)
		if err != nil {
			return nil, err
		}
		for i, n := range nodes {
			seeds[first+i].node, seeds[first+i].all = n, closure(n)
		}
	}
	for _, c := range s.unread(barren) {
		s.noteGaps(c)
	}
	return seeds, nil
}

func (s *survey) openAll(ctx context.Context, candidates []*candidate) ([]*candidate, error) {
	split, err := mapParallel(ctx, candidates, s.byEnvironment)
	if err != nil {
		return nil, err
	}
	return mapParallel(ctx, slices.Concat(split...), s.open)
}

// lead counts as a guess if whoever installs the chart gives it values that we lack.
func (c *candidate) lead(object *model.Object) lead {
	return lead{appset.App{Object: object, Guessed: len(c.blanks) > 0}, argo.InCluster}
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
	result, err := s.render(ctx, app, s.setting, nil)
	c.objects, c.gaps = result.Objects, result.Gaps
	return c, err
}

// appsOf returns a candidate's whole Applications. If an overlay doesn't build, its files are read as they stand.
func (s *survey) appsOf(l *layout, c *candidate) []*model.Object {
	objects := c.objects
	if c.form == overlay && len(objects) == 0 && len(c.gaps) > 0 {
		s.noteGaps(c)
		for _, name := range l.parts(c.path) {
			if f := s.index.byName[name]; f != nil && f.mentionsApps && s.index.chartOf(name) == "" {
				written, _ := f.objects() // The overlay's own gap is reported.
				objects = append(objects, written...)
			}
		}
	}
	return slices.DeleteFunc(appsAmong(objects), func(object *model.Object) bool { return !isWhole(object) })
}

// isWhole tells an Application from a patch for one, and from a template that some other tool fills in.
func isWhole(object *model.Object) bool {
	spec := object.Body.Map("spec")
	if object.Name == "" || strings.ContainsAny(object.Name, "${<") {
		return false
	}
	if isSet(object) {
		return spec["generators"] != nil && spec.Map("template") != nil
	}
	return spec.Map("destination") != nil && len(appset.Sources(spec)) > 0
}

func (s *survey) noteGaps(c *candidate) {
	if len(c.gaps) == 0 || c.form == plainFile && !s.index.byName[c.path].definesApps {
		return
	}
	what := c.key() + " seems to yield Applications, and can't be rendered"
	if c.form == plainFile {
		what = "this file seems to hold an Application, and can't be read"
	}
	note := noteAt(c.gaps[0].Location, "%s: %s", what, c.gaps[0].Reason)
	note.Unreadable = true
	s.addNote(note)
}

func (s *survey) noteShelved(shelved []*candidate) {
	counts := map[string]int{}
	for _, c := range shelved {
		counts[c.shelf]++
	}
	for _, shelf := range slices.Sorted(maps.Keys(counts)) {
		if isKustomization(shelf) {
			s.note(model.Location{File: shelf}, "left out %s of Applications, commented out here", count(counts[shelf], "file"))
		} else {
			s.note(model.Location{}, "left out the Applications in %s, which nothing deploys; name it with --root to scan them", shelf)
		}
	}
}

// withoutChartDefaults drops a chart's own values as an environment when production has a file of its own.
func withoutChartDefaults(seeds []*seed) []*seed {
	hasProduction := map[string]bool{}
	for _, s := range seeds {
		if len(s.values) > 0 && productionWord.MatchString(s.environment) {
			hasProduction[s.path] = true
		}
	}
	return slices.DeleteFunc(seeds, func(s *seed) bool { return hasProduction[s.path] && len(s.values) == 0 })
}
