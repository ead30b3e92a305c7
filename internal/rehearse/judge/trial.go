package judge

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// Trial is one boot.
type Trial struct {
	// Roots are applied by hand, in this order.
	Roots []kube.Fields
	// Owns picks the trial's Applications and ApplicationSets on a shared cluster. Nil picks all.
	Owns func(object kube.Fields) bool
	// Slow says how long some Pods take to start, by the start of their "namespace/name".
	Slow map[string]time.Duration
	// Late says how long after the others a root is applied, by its name.
	Late map[string]time.Duration
	// Limit is the real time after which the trial is undecided. The default is 15 minutes.
	Limit time.Duration
	// Crowd is set on a cluster that many trials share.
	Crowd *Crowd
	// Progress, if set, is told of each change in an app's state.
	Progress func(line string)
}

const (
	interval = 200 * time.Millisecond
	// pause is the least time between a new fact or an answered refresh and the next refresh.
	pause = time.Second
	// prodAfter is when an app that seems to have work in hand is refreshed all the same: a new CRD, for one, holds
	// its wave until then.
	prodAfter = 4 * time.Second
	// patience is how long work in hand may bring nothing new before the trial is undecided.
	patience = 3 * time.Minute
	// refreshesForStuck is how many refreshes in a row must bring nothing new.
	refreshesForStuck = 3
)

type trial struct {
	Trial
	api       *kubeapi.Client
	fakes     *fake.Fakes
	namespace string

	pending  []kube.Fields
	refusals map[kube.Ref]string
	held     map[string]func()
	synced   map[string]bool
	lines    map[string]string

	began   time.Time
	skipped time.Duration
	dues    map[string]time.Duration

	facts map[string]bool
	// lastNews is when the last new fact came. lastMove is that, or when the clock last skipped.
	lastNews, lastMove time.Time
	refreshes          []refresh
	// refreshing is set while a refresh is under way, and refreshCounts if all was idle from when it was asked for.
	refreshing, refreshCounts bool
	lastRefresh               time.Time
	quietRefreshes            int
	// attempts holds each app's count at the first quiet refresh.
	attempts map[string]int
	// hasWaited is set once the trial has waited for its crowd.
	hasWaited bool
}

// Run applies the roots, and returns once the outcome is clear. It fails only if the cluster or ctx ends.
func Run(ctx context.Context, on *cluster.Cluster, fakes *fake.Fakes, plan Trial) (Result, error) {
	t := &trial{
		Trial:     plan,
		api:       on.API,
		fakes:     fakes,
		namespace: on.Namespace,
		pending:   slices.Clone(plan.Roots),
		refusals:  map[kube.Ref]string{},
		held:      map[string]func(){},
		synced:    map[string]bool{},
		lines:     map[string]string{},
		began:     time.Now(),
		dues:      map[string]time.Duration{},
		facts:     map[string]bool{},
		attempts:  map[string]int{},
	}
	for prefix := range plan.Slow {
		t.held[prefix] = fakes.AddFault(fake.PodFault{Prefix: prefix, Held: true})
	}
	t.noteNews()
	for {
		t.applyRoots()
		// The answers are read first, so that the state is no older than they are.
		answered := t.refreshed()
		now := t.read()
		outcome, reason := t.step(now, answered)
		if outcome != "" && !t.getsSecondLook(ctx, outcome) {
			return t.result(now, outcome, reason), nil
		}
		select {
		case <-ctx.Done():
			return Result{}, context.Cause(ctx)
		case <-on.Context().Done():
			return Result{}, context.Cause(on.Context())
		case <-time.After(interval):
		}
	}
}

// step returns no outcome while the trial goes on.
func (t *trial) step(now *state, answered bool) (Outcome, string) {
	t.learn(now)
	t.syncManualApps(now)
	work := t.workInHand(now)
	timers := t.timers(now)
	for _, each := range timers {
		if each.due <= t.clock() {
			each.fire()
			work = cmp.Or(work, "a retry or a deadline was due")
		}
	}
	if limit := cmp.Or(t.Limit, 15*time.Minute); time.Since(t.began) > limit {
		return Undecided, fmt.Sprintf("the apps were still changing after %s", limit)
	}
	if time.Since(t.lastMove) > patience {
		return Undecided, cmp.Or(work, "Argo CD didn't answer a request to refresh")
	}
	if !answered {
		return "", ""
	}
	if t.refreshing {
		t.endRefresh(now, work == "")
	}
	if work == "" && t.quietRefreshes > 0 {
		next, worthWaiting := nextDue(timers)
		switch {
		case len(t.pending) == 0 && now.allSettled():
			return now.settledOutcome()
		case worthWaiting:
			t.skipped += max(0, next-t.clock())
			t.lastMove = time.Now()
			return "", ""
		case t.quietRefreshes >= refreshesForStuck:
			return now.stuckOutcome()
		}
	}
	wait := pause
	if work != "" {
		wait = max(prodAfter, t.Crowd.prodAfter())
	}
	if min(time.Since(t.lastMove), time.Since(t.lastRefresh)) > wait {
		t.askForRefresh(now)
		t.refreshing = true
		t.refreshCounts = work == ""
	}
	return "", ""
}

// endRefresh counts a refresh that has been answered, unless it brought something new.
func (t *trial) endRefresh(now *state, idle bool) {
	t.refreshing = false
	t.lastRefresh = time.Now()
	if t.refreshCounts && idle {
		if t.quietRefreshes == 0 {
			t.countAttempts(now)
		}
		t.quietRefreshes++
	}
}

func (t *trial) learn(now *state) {
	for _, fact := range now.facts() {
		if !t.facts[fact] {
			t.facts[fact] = true
			t.noteNews()
		}
	}
	if t.Progress == nil {
		return
	}
	for _, object := range now.apps {
		app := Describe(object)
		line := fmt.Sprintf("%s: %s, %s", app.Name, app.Sync, app.Health)
		if !app.Settled && app.Message != "" {
			line += ": " + app.Message
		}
		if app.Sync != "" && t.lines[app.Name] != line {
			t.lines[app.Name] = line
			t.Progress(line)
		}
	}
}

func (t *trial) noteNews() {
	t.lastNews = time.Now()
	t.lastMove = t.lastNews
	t.quietRefreshes = 0
	t.refreshCounts = false
	clear(t.attempts)
}

// applyRoots applies those that are due. One that is refused is tried again, as its namespace or kind may yet come.
func (t *trial) applyRoots() {
	t.pending = slices.DeleteFunc(t.pending, func(root kube.Fields) bool {
		if t.Late[kubeapi.Name(root)] > t.clock() {
			return false
		}
		err := t.api.Apply(root)
		if err != nil {
			t.refusals[kubeapi.RefOf(root)] = "could not be applied: " + err.Error()
			return false
		}
		t.noteNews()
		return true
	})
}

// syncManualApps syncs each app without automated sync once, as a person would. RollingSync syncs its own.
func (t *trial) syncManualApps(now *state) {
	for _, object := range now.apps {
		neverSynced := object["operation"] == nil && object.Get("status", "operationState") == nil
		if !neverSynced || t.synced[kubeapi.UID(object)] {
			continue
		}
		app := argo.DecodeApplication(object)
		set := t.api.Find(kubeapi.ApplicationSets, app.Namespace, app.Set)
		isRolled := set.String("spec", "strategy", "type") == "RollingSync"
		if app.Status.Sync != argo.OutOfSync || app.Spec.Automated() || isRolled {
			continue
		}
		var retry kube.Fields
		if app.Spec.Retry() == nil { // a person tries again, as automated sync would
			retry = kube.Fields{"limit": argo.DefaultRetry().Limit}
		}
		if t.api.Sync(object, retry) == nil {
			t.synced[kubeapi.UID(object)] = true
			t.noteNews()
		}
	}
}

func (s *state) settledOutcome() (Outcome, string) {
	if len(s.apps) == 0 {
		return Undecided, "no Application came into being"
	}
	return Converged, ""
}

// overload matches the errors that come of a machine too busy to answer, and say nothing of the repo.
var overload = regexp.MustCompile(`DeadlineExceeded desc|context deadline exceeded|code = Unavailable|timeout after`)

func (s *state) stuckOutcome() (Outcome, string) {
	for _, object := range s.apps {
		if app := Describe(object); !app.Settled && overload.MatchString(app.Message) {
			return Undecided, "a request of Argo CD for " + app.Name + " timed out"
		}
	}
	return Stuck, ""
}
