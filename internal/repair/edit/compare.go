package edit

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// outcome is what a draft does to the render.
type outcome struct {
	draft *draft
	repo  *model.Repo
	met   map[*goal]bool
	// problem is the first difference that no goal asks for. It never quotes a value.
	problem string
	// broken is set when something no longer renders.
	broken   bool
	others   int
	reach    []model.Reached
	restarts []string
}

// shortfall says why the outcome won't do for a goal, on top of an earlier one; "" if it will.
func (o *outcome) shortfall(g *goal, earlier *outcome) string {
	// What else a wrong guess changes is of no interest.
	if o.problem != "" && (o.met[g] || o.broken) {
		return o.problem
	}
	if !o.met[g] {
		return "doesn't bring that about"
	}
	for other := range earlier.met {
		if !o.met[other] {
			return "would undo another part of the patch"
		}
	}
	return ""
}

type comparison struct {
	outcome
	before, after *index
	goals         []*goal
	// intended are the changes on the goals' own subjects, which other instances of the same text may repeat.
	intended []intended
}

type intended struct {
	goal    *goal
	on      subject
	touches []leaf
	changes map[leaf]difference
}

func (i intended) covers(l leaf) bool { return slices.ContainsFunc(i.touches, l.isUnder) }

func compare(before, after *index, goals []*goal) *outcome {
	c := &comparison{outcome: outcome{met: map[*goal]bool{}}, before: before, after: after, goals: goals}
	for _, g := range goals {
		if g.isMet(after) {
			c.met[g] = true
			c.expect(g)
		}
	}
	for _, key := range before.ids {
		if now, exists := after.subjects[key]; exists {
			c.changed(before.subjects[key], now)
		} else {
			c.appeared(before.subjects[key], "remove")
		}
	}
	for _, key := range after.ids {
		if _, existed := before.subjects[key]; !existed {
			c.appeared(after.subjects[key], "add")
		}
	}
	return &c.outcome
}

func (c *comparison) expect(g *goal) {
	for _, alt := range g.alternatives {
		if !alt.met(c.after.subjects[g.id]) {
			continue
		}
		key := g.id
		if alt.on != nil {
			key, _ = c.before.find(alt.on.app, alt.on.obj)
			c.reached(g.subject.world, g.subject.defines)
		}
		if was, now := c.before.subjects[key], c.after.subjects[key]; now.obj != nil {
			c.intended = append(c.intended, intended{g, was, alt.touches, differencesOf(was.obj, now.obj)})
		}
	}
}

func (c *comparison) fail(format string, args ...any) {
	if c.problem == "" {
		c.problem = fmt.Sprintf(format, args...)
	}
}

func (c *comparison) reached(world *model.World, app *model.App) {
	if app == nil {
		return
	}
	if entry := (model.Reached{App: app.Name, World: world.Name, Cluster: app.Cluster}); !slices.Contains(c.reach, entry) {
		c.reach = append(c.reach, entry)
	}
}

func (c *comparison) changed(was, now subject) {
	if was.defines != nil && now.defines != nil && len(now.defines.Gaps) > len(was.defines.Gaps) {
		c.broken = true
		c.fail("breaks the render of %s: %s", was.defines.Name, now.defines.Gaps[len(now.defines.Gaps)-1].Reason)
	}
	changes := differencesOf(was.obj, now.obj)
	isOther := false
	for _, l := range slices.Sorted(maps.Keys(changes)) {
		verdict := c.judge(was, l, changes[l])
		if verdict != discounted {
			c.guardImmutable(was, now, l, changes[l])
		}
		switch verdict {
		case asked:
			c.reached(was.world, affected(was, l))
		case repeated:
			isOther = true
			c.reached(was.world, affected(was, l))
		case followed:
			c.restarted(was, l)
		case unasked:
			c.fail("would also change %s of %s", dotted(l.keys()), was.obj.Ref)
		case discounted:
		}
	}
	if isOther {
		c.others++
	}
}

// affected is the app whose sync a leaf bears on: an Application's annotations order its parent's.
func affected(s subject, l leaf) *model.App {
	if s.defines != nil && (s.app == nil || !l.isUnder(leafAt("metadata", "annotations"))) {
		return s.defines
	}
	return s.app
}

func (c *comparison) restarted(s subject, l leaf) {
	c.reached(s.world, s.app)
	if !l.isUnder(leafAt("spec", "template")) || s.app == nil {
		return
	}
	if name := fmt.Sprintf("%s of %s", s.obj.Ref, s.app.Name); !slices.Contains(c.restarts, name) {
		c.restarts = append(c.restarts, name)
	}
}

type judgement int

const (
	unasked judgement = iota
	asked
	repeated // the same change on another instance of the same text
	followed // a checksum
	discounted
)

func (c *comparison) judge(s subject, l leaf, made difference) judgement {
	if slices.ContainsFunc(c.intended, func(i intended) bool { return i.on.isSame(s) && i.covers(l) }) {
		return asked
	}
	for _, i := range c.intended {
		// A stage move that takes the app's neighbours along orders nothing.
		movesNeighbour := movesStage(i.goal.change) && s.world.Name == i.on.world.Name && s.isGenerated()
		mayRepeat := i.on.sharesTextWith(s) || (i.goal.change.Shareable && s.obj.Kind == i.on.obj.Kind)
		if mayRepeat && i.covers(l) && reflect.DeepEqual(i.changes[l], made) && !movesNeighbour {
			return repeated
		}
	}
	switch {
	case carriesInput(s.obj, l):
		return c.judgeInput(s)
	case s.obj.Volatile && !isOrdering(l):
		return discounted
	case isChecksum(l, made):
		return followed
	case c.getsSameQuotes(l, made):
		return repeated
	case c.followsSelector(s, l, made):
		return asked
	}
	return c.judgeWhole(s)
}

func isOrdering(l leaf) bool {
	keys := append(stepAnnotations(), argo.OptionsAnnotation)
	return slices.ContainsFunc(keys, func(key string) bool { return l == leafAt("metadata", "annotations", key) })
}

func (c *comparison) judgeInput(s subject) judgement {
	verdict := unasked
	for g := range c.met {
		for _, creator := range g.subject.creators() {
			if creator.isSame(s) {
				return discounted
			}
			if creator.sharesTextWith(s) {
				verdict = repeated
			}
		}
	}
	return verdict
}

// appeared judges an object that only one of the renders has.
func (c *comparison) appeared(s subject, verb string) {
	switch c.judgeWhole(s) {
	case asked:
	case repeated:
		c.others++
	default:
		c.fail("would %s %s", verb, s.obj.Ref)
	}
	c.reached(s.world, s.app)
}

// judgeWhole allows a new manifest, and whatever a chart's own switch does to that chart's objects.
func (c *comparison) judgeWhole(s subject) judgement {
	verdict := c.judgeRestored(s)
	for g := range c.met {
		var owner *model.App
		switch mine, theirs := s.obj.Origin, g.subject.obj.Origin; {
		case g.creates(s.obj):
			owner = g.subject.defines
		case g.change.Target == model.OnChartValues && mine.Source == theirs.Source && mine.Remote == theirs.Remote:
			owner = g.subject.app
		}
		if owner == nil || s.app == nil {
			continue
		}
		if s.app.Name == owner.Name && s.world.Name == g.subject.world.Name {
			return asked
		}
		verdict = repeated
	}
	return verdict
}
