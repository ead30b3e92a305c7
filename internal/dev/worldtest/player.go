package worldtest

import (
	"math/rand/v2"
	"slices"
)

// The player is a slow imitation of Argo CD 3.5 that shares no code with the boot model: it goes through a sync
// tick by tick, with real timers, as docs/boot-model.md describes it.
const (
	tick             = 5
	horizon          = 4 * 3600
	progressDeadline = 600
)

type health int

const (
	healthy health = iota
	progressing
	missing
	degraded
)

type live struct {
	Object
	app *player
	// born and fed are when the object was created and when its Secrets were all there; -1 before that.
	born, fed, startup int
	child              *player
}

type player struct {
	App
	waves            [][]*live
	created, waitFor int
	// wave is the index of the wave in progress, or -1 between attempts.
	wave, retries      int
	refused            []*live
	succeeded, stopped bool
}

type cluster struct {
	Repo
	now     int
	players []*player
	objects map[string]*live
}

// Converges plays the repo once, with delays that the seed picks, and reports whether every app ends Synced and Healthy.
func (r Repo) Converges(seed uint64) bool {
	c := newCluster(r, rand.New(rand.NewPCG(seed, 2)))
	for ; c.now < horizon; c.now += tick {
		for _, p := range c.players {
			c.advance(p)
		}
		if !slices.ContainsFunc(c.players, func(p *player) bool { return !c.done(p) }) {
			return true
		}
		if slices.ContainsFunc(c.players, func(p *player) bool { return p.stopped }) {
			return false
		}
	}
	return false
}

func newCluster(r Repo, random *rand.Rand) *cluster {
	c := &cluster{Repo: r, objects: map[string]*live{}}
	root := &player{App: App{Name: "root"}, wave: -1}
	var children []*live
	for _, app := range r.Apps {
		p := &player{App: app, wave: -1, waitFor: []int{0, 0, 20, 400, 1500}[random.IntN(5)]}
		var objects []*live
		for _, object := range app.Objects {
			o := &live{Object: object, app: p, born: -1, fed: -1, startup: []int{0, 10, 200}[random.IntN(3)]}
			objects, c.objects[o.Name] = append(objects, o), o
		}
		p.waves, c.players = wavesOf(objects), append(c.players, p)
		if r.Layout == AppOfApps {
			p.created = -1
			children = append(children, &live{Object: Object{Kind: "Application", Wave: app.Order}, app: root, born: -1, child: p})
		}
	}
	if root.waves = wavesOf(children); len(children) > 0 {
		c.players = append(c.players, root)
	}
	random.Shuffle(len(c.players), func(i, j int) { c.players[i], c.players[j] = c.players[j], c.players[i] })
	return c
}

func wavesOf(objects []*live) [][]*live {
	position := func(o *live) int {
		at := map[string]int{"PreSync": -1000, "PostSync": 1000}[o.Hook] + o.Wave
		for _, user := range objects {
			if o.Kind == "CustomResourceDefinition" && user.Kind == "Widget" && user.Defines == o.Defines {
				at = min(at, user.Wave)
			}
		}
		return at
	}
	sorted := slices.Clone(objects)
	slices.SortStableFunc(sorted, func(a, b *live) int { return position(a) - position(b) })
	var waves [][]*live
	for i, o := range sorted {
		if i == 0 || position(sorted[i-1]) != position(o) {
			waves = append(waves, nil)
		}
		waves[len(waves)-1] = append(waves[len(waves)-1], o)
	}
	return waves
}

func (c *cluster) advance(p *player) {
	if p.created < 0 || p.succeeded || p.stopped || c.now < p.created+p.waitFor || !c.stageIsOpen(p) {
		return
	}
	if p.wave < 0 {
		if slices.ContainsFunc(slices.Concat(p.waves...), c.failsValidation) {
			c.fail(p)
		} else {
			c.apply(p, 0)
		}
		return
	}
	last, worst := p.wave == len(p.waves)-1, healthy
	for _, o := range p.waves[p.wave] {
		awaited := !last || o.Hook != "" || len(p.refused) > 0 && len(p.waves) > 1
		if awaited && o.born >= 0 {
			worst = max(worst, c.healthOf(o))
		}
	}
	switch {
	case worst == degraded, worst == healthy && len(p.refused) > 0:
		c.fail(p)
	case worst != healthy:
	case last:
		p.succeeded = true
	default:
		c.apply(p, p.wave+1)
	}
}

func (c *cluster) stageIsOpen(p *player) bool {
	return c.Layout != Rolling || !slices.ContainsFunc(c.players, func(other *player) bool { return other.Order < p.Order && !c.done(other) })
}

func (c *cluster) definition(group string) *live {
	for _, o := range c.objects {
		if o.Kind == "CustomResourceDefinition" && o.Defines == group {
			return o
		}
	}
	return nil
}

func (c *cluster) failsValidation(o *live) bool {
	return o.Kind == "Widget" && !o.SkipDryRun && c.definition(o.Defines).born < 0 && c.definition(o.Defines).app != o.app
}

func (c *cluster) apply(p *player, wave int) {
	p.wave, p.refused = wave, nil
	for _, widgets := range []bool{false, true} { // custom resources go last
		for _, o := range p.waves[wave] {
			switch {
			case (o.Kind == "Widget") != widgets:
			case widgets && c.definition(o.Defines).born < 0:
				p.refused = append(p.refused, o)
			case o.born < 0 || o.Hook != "":
				o.born, o.fed = c.now, -1
				if o.child != nil {
					o.child.created = c.now
				}
			}
		}
	}
}

func (c *cluster) fail(p *player) {
	limit := 5
	if p.Retries != nil {
		limit = *p.Retries
	}
	p.stopped = p.retries == limit
	p.retries++
	p.wave, p.waitFor = -1, c.now-p.created+min(5<<min(p.retries, 10), 180)
}

func (c *cluster) healthOf(o *live) health {
	if o.child != nil {
		return c.childHealth(o.child)
	}
	if len(o.Secrets) == 0 {
		return healthy
	}
	if o.fed < 0 && !slices.ContainsFunc(o.Secrets, func(name string) bool { return c.objects[name].born < 0 }) {
		o.fed = c.now
	}
	switch {
	case o.fed >= 0 && c.now >= o.fed+o.startup:
		return healthy
	case o.Kind == "Deployment" && c.now > o.born+progressDeadline:
		return degraded
	}
	return progressing
}

func (c *cluster) childHealth(p *player) health {
	switch {
	case c.Gate == NoGate, c.Gate == SyncedGate && c.done(p):
		return healthy
	case c.Gate == SyncedGate:
		return progressing
	}
	worst, anyLive, anyListed := healthy, false, false
	for _, o := range slices.Concat(p.waves...) {
		anyListed = anyListed || o.Hook == ""
		if o.born >= 0 && o.Hook == "" {
			worst, anyLive = max(worst, c.healthOf(o)), true
		}
	}
	if !anyLive && (anyListed || !p.succeeded) {
		return missing
	}
	return worst
}

func (c *cluster) done(p *player) bool {
	return p.succeeded && !slices.ContainsFunc(slices.Concat(p.waves...), func(o *live) bool { return c.healthOf(o) != healthy })
}
