package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// State is a tree with what it renders to.
type State struct {
	Tree *source.Tree
	Repo *model.Repo
	// Pins, if given, are those of Tree. The files that they have parsed aren't parsed again.
	Pins Pins
}

// Result is a set of changes made real.
type Result struct {
	State State
	// Edits are relative to the State that was passed in. There are none if every change was already met.
	Edits []model.Edit
	Lines []model.ChangedLine
	// Reach lists the apps whose objects or settings change.
	Reach []model.Reached
	// Others counts the objects that no change names and that get the same change, through a shared template or base.
	Others int
	// Restarts names the workloads whose pods restart, because a checksum in their template follows from the edit.
	Restarts []string

	draft  *draft
	search *search
	met    int
}

// Refusal says why a change was not made real, and what a person should change instead.
type Refusal struct {
	Reason string
	// Snippet is the exact change, as YAML.
	Snippet  string
	Location model.Location
}

func (r *Refusal) Error() string { return r.Reason }

// maxTries is the most sites that are rendered for one change.
const maxTries = 14

// Apply makes the changes real in an overlay, or returns a *Refusal. The changes name objects of state.Repo.
// A shareable change that can't be made is left out, as long as any other is made.
func Apply(
	ctx context.Context, state State, load func(context.Context, *source.Tree) (*model.Repo, error),
	changes []model.Change,
) (*Result, error) {
	siteFinder := newFinder(cmp.Or(state.Pins.files, newFileCache(state.Tree)), state.Repo)
	s := &search{before: newIndex(state.Repo), finder: siteFinder, changes: changes, load: load}
	goals, err := s.goals()
	if err != nil {
		return nil, err
	}
	if len(goals) == 0 {
		return &Result{State: state, draft: newDraft(state.Tree)}, nil
	}
	s.finder.goals = goals
	s.all = goals
	for _, g := range goals {
		g.sites = sync.OnceValue(func() []site { return s.finder.sitesOf(g) })
		if !g.change.Shareable && len(g.sites()) == 0 {
			return nil, s.refuse(g)
		}
	}
	best, err := s.run(ctx, newDraft(state.Tree))
	if err != nil {
		return nil, err
	}
	if best, err = s.keepSpellings(ctx, best); err != nil {
		return nil, err
	}
	return s.result(best), nil
}

func (s *search) result(best *outcome) *Result {
	return &Result{
		State: State{Tree: best.draft.tree(), Repo: best.repo}, Edits: best.draft.edits(), Lines: best.draft.changes,
		Reach: best.reach, Others: best.others, Restarts: best.restarts,
		draft: best.draft, search: s, met: len(best.met),
	}
}

// LeastReach is how many other apps the narrowest edits for some changes are expected to change. It renders nothing.
func (p Pins) LeastReach(repo *model.Repo, changes []model.Change) int {
	s := &search{before: newIndex(repo), finder: newFinder(p.files, repo), changes: changes}
	s.finder.goals, _ = s.goals() // Apply reports a change that can't be made.
	reach := 0
	for _, g := range s.finder.goals {
		if sites := s.finder.sitesOf(g); len(sites) > 0 {
			reach = max(reach, sites[0].reach)
		}
	}
	return reach
}

// Confirm renders the same edits with another loader, for a result whose own loader left some apps as they were.
// It reports whether the edits still change only what was asked.
func (r *Result) Confirm(
	ctx context.Context, load func(context.Context, *source.Tree) (*model.Repo, error),
) (confirmed *Result, isSafe bool) {
	if len(r.Edits) == 0 {
		return r, true
	}
	again := *r.search
	again.load = load
	again.tried = nil
	whole, err := again.try(ctx, r.draft)
	if err != nil || whole.problem != "" || len(whole.met) < r.met {
		return nil, false
	}
	return again.result(whole), true
}

type search struct {
	before  *index
	finder  *finder
	changes []model.Change
	load    func(context.Context, *source.Tree) (*model.Repo, error)
	all     []*goal
	// tried holds the outcome of every overlay, as different sites often come to the same bytes.
	tried map[string]*outcome
}

// run first writes once what many objects share. Then it tries the likeliest site of every other goal in one render,
// which nearly always settles it, and then goal by goal.
func (s *search) run(ctx context.Context, start *draft) (*outcome, error) {
	groups := s.sharedGroups()
	if atOnce, err := s.allAtOnce(ctx, start, groups); atOnce != nil || err != nil {
		return atOnce, err
	}
	base, err := s.writeSharedChanges(ctx, &outcome{draft: start}, groups)
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(slices.Clone(s.all), func(g *goal) bool { return base.met[g] })
	current, err := s.firstSites(ctx, base, open)
	if err != nil {
		return nil, err
	}
	met := slices.DeleteFunc(slices.Clone(open), func(g *goal) bool { return !current.met[g] })
	if len(met) < len(open) {
		if current, err = s.firstSites(ctx, base, met); err != nil {
			return nil, err
		}
	}
	if current.problem != "" || mayBeNarrower(current.others-base.others, open) {
		current = base
	}
	var leftOut error
	for _, g := range s.all {
		if current.met[g] {
			continue
		}
		next, err := s.bestSite(ctx, current, g)
		switch {
		case err == nil:
			current = next
		case g.change.Shareable && ctx.Err() == nil:
			leftOut = cmp.Or(leftOut, err)
		default:
			return nil, err
		}
	}
	if len(current.met) == 0 {
		return nil, leftOut
	}
	return current, nil
}

// mayBeNarrower is true if the first sites changed more objects than was expected, and others remain to be tried.
func mayBeNarrower(others int, goals []*goal) bool {
	expected := 0
	for _, g := range goals {
		if sites := g.sites(); len(sites) > 0 {
			expected += sites[0].reach
		}
	}
	return others > expected && slices.ContainsFunc(goals, func(g *goal) bool { return len(g.sites()) > 1 })
}

func (s *search) firstSites(ctx context.Context, base *outcome, goals []*goal) (*outcome, error) {
	if len(goals) == 0 {
		return base, nil
	}
	d := base.draft
	for _, g := range goals {
		d = d.withFirstOf(g.sites(), g.change)
	}
	return s.try(ctx, d)
}

// bestSite adds one goal to what is already met, at the site that changes the fewest other objects.
func (s *search) bestSite(ctx context.Context, current *outcome, g *goal) (*outcome, error) {
	var best *outcome
	for _, site := range g.sites()[:min(len(g.sites()), maxTries)] {
		if best != nil && best.others-current.others <= site.reach {
			break
		}
		d, err := current.draft.with(site, g.change)
		if err != nil {
			g.failed(err.Error())
			continue
		}
		next, err := s.try(ctx, d)
		if err != nil {
			return nil, err
		}
		if problem := next.shortfall(g, current); problem != "" {
			g.failed(fmt.Sprintf("an edit of %s %s", d.lastFile(), problem))
			continue
		}
		if best == nil || next.others < best.others {
			best = next
		}
	}
	if best == nil {
		return nil, s.refuse(g)
	}
	return best, nil
}

func (s *search) try(ctx context.Context, d *draft) (*outcome, error) {
	if len(d.files) == 0 {
		return &outcome{draft: d}, nil
	}
	id := d.fingerprint()
	if known, ok := s.tried[id]; ok {
		return known, nil
	}
	repo, err := s.load(ctx, d.tree())
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	result := &outcome{}
	if err != nil {
		result.problem = "keeps the repo from loading: " + err.Error()
		result.broken = true
	} else {
		result = compare(s.before, newIndex(repo), s.all)
	}
	result.draft = d
	result.repo = repo
	if s.tried == nil {
		s.tried = map[string]*outcome{}
	}
	s.tried[id] = result
	return result, nil
}

func (s *search) refuse(g *goal) *Refusal {
	s.finder.goal = g
	s.finder.explain(g.subject)
	reason := cmp.Or(g.obstacle, "no safe edit was found that would "+g.change.What)
	if g.failure != "" {
		reason += " (" + g.failure + ")"
	}
	return s.refusal(g.subject, reason)
}

func (s *search) refusal(about subject, reason string) *Refusal {
	return &Refusal{Reason: reason, Snippet: Snippet(s.changes), Location: s.finder.locator.Object(about.app, about.obj)}
}
