package worldtest

import (
	"math/rand/v2"
	"reflect"
	"slices"
)

// This simulation is a slow imitation of Argo CD 3.5 that shares no code with the boot model: it goes through a sync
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
	app *appState
	// createdAt and secretsAt are when the object was created and when its Secrets were all there; -1 before that.
	createdAt, secretsAt, startup int
	child                         *appState
}

type appState struct {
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
	apps    []*appState
	objects map[string]*live
}

// Converges simulates the repo once, with delays that the seed picks, and reports whether every app ends Synced and
// Healthy.
func (r Repo) Converges(seed uint64) bool {
	c := newCluster(r, rand.New(rand.NewPCG(seed, 2)))
	for ; c.now < horizon; c.now += tick {
		for _, a := range c.apps {
			c.advance(a)
		}
		if !slices.ContainsFunc(c.apps, func(a *appState) bool { return !c.done(a) }) {
			return true
		}
		if slices.ContainsFunc(c.apps, func(a *appState) bool { return a.stopped }) {
			return false
		}
	}
	return false
}

func newCluster(r Repo, random *rand.Rand) *cluster {
	c := &cluster{Repo: r, objects: map[string]*live{}}
	root := &appState{App: App{Name: "root"}, wave: -1}
	var children []*live
	for _, app := range r.Apps {
		a := &appState{App: app, wave: -1, waitFor: []int{0, 0, 20, 400, 1500}[random.IntN(5)]}
		var objects []*live
		for _, object := range app.Objects {
			o := &live{Object: object, app: a, createdAt: -1, secretsAt: -1, startup: []int{0, 10, 200}[random.IntN(3)]}
			objects = append(objects, o)
			c.objects[o.Name] = o
		}
		a.waves = wavesOf(objects)
		c.apps = append(c.apps, a)
		if r.Layout == AppOfApps {
			a.created = -1
			application := Object{Kind: "Application", Wave: app.Order}
			children = append(children, &live{Object: application, app: root, createdAt: -1, child: a})
		}
	}
	if root.waves = wavesOf(children); len(children) > 0 {
		c.apps = append(c.apps, root)
	}
	random.Shuffle(len(c.apps), reflect.Swapper(c.apps))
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

func (c *cluster) advance(a *appState) {
	if a.created < 0 || a.succeeded || a.stopped || c.now < a.created+a.waitFor || !c.stageIsOpen(a) {
		return
	}
	if a.wave < 0 {
		if slices.ContainsFunc(slices.Concat(a.waves...), c.failsValidation) {
			c.fail(a)
		} else {
			c.apply(a, 0)
		}
		return
	}
	last, worst := a.wave == len(a.waves)-1, healthy
	for _, o := range a.waves[a.wave] {
		holdsBackFailure := len(a.refused) > 0 && len(a.waves) > 1
		awaited := !last || o.Hook != "" || holdsBackFailure
		if awaited && o.createdAt >= 0 {
			worst = max(worst, c.healthOf(o))
		}
	}
	switch {
	case worst == degraded, worst == healthy && len(a.refused) > 0:
		c.fail(a)
	case worst != healthy:
	case last:
		a.succeeded = true
	default:
		c.apply(a, a.wave+1)
	}
}

func (c *cluster) stageIsOpen(a *appState) bool {
	isPending := func(other *appState) bool { return other.Order < a.Order && !c.done(other) }
	return c.Layout != Rolling || !slices.ContainsFunc(c.apps, isPending)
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
	if o.Kind != "Widget" || o.SkipDryRun {
		return false
	}
	crd := c.definition(o.Defines)
	return crd.createdAt < 0 && crd.app != o.app
}

func (c *cluster) apply(a *appState, wave int) {
	a.wave = wave
	a.refused = nil
	for _, widgets := range []bool{false, true} { // custom resources go last
		for _, o := range a.waves[wave] {
			switch {
			case (o.Kind == "Widget") != widgets:
			case widgets && c.definition(o.Defines).createdAt < 0:
				a.refused = append(a.refused, o)
			case o.createdAt < 0 || o.Hook != "":
				o.createdAt = c.now
				o.secretsAt = -1
				if o.child != nil {
					o.child.created = c.now
				}
			}
		}
	}
}

func (c *cluster) fail(a *appState) {
	limit := 5
	if a.Retries != nil {
		limit = *a.Retries
	}
	a.stopped = a.retries == limit
	a.retries++
	a.wave = -1
	a.waitFor = c.now - a.created + min(5<<min(a.retries, 10), 180)
}

func (c *cluster) healthOf(o *live) health {
	if o.child != nil {
		return c.childHealth(o.child)
	}
	if len(o.Secrets) == 0 {
		return healthy
	}
	isAbsent := func(name string) bool { return c.objects[name].createdAt < 0 }
	if o.secretsAt < 0 && !slices.ContainsFunc(o.Secrets, isAbsent) {
		o.secretsAt = c.now
	}
	switch {
	case o.secretsAt >= 0 && c.now >= o.secretsAt+o.startup:
		return healthy
	case o.Kind == "Deployment" && c.now > o.createdAt+progressDeadline:
		return degraded
	}
	return progressing
}

func (c *cluster) childHealth(a *appState) health {
	switch {
	case c.Gate == NoGate, c.Gate == SyncedGate && c.done(a):
		return healthy
	case c.Gate == SyncedGate:
		return progressing
	}
	worst, anyLive, anyListed := healthy, false, false
	for _, o := range slices.Concat(a.waves...) {
		anyListed = anyListed || o.Hook == ""
		if o.createdAt >= 0 && o.Hook == "" {
			worst, anyLive = max(worst, c.healthOf(o)), true
		}
	}
	if !anyLive && (anyListed || !a.succeeded) {
		return missing
	}
	return worst
}

func (c *cluster) done(a *appState) bool {
	isUnhealthy := func(o *live) bool { return c.healthOf(o) != healthy }
	return a.succeeded && !slices.ContainsFunc(slices.Concat(a.waves...), isUnhealthy)
}
