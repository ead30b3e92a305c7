package incident

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/live"
)

// FollowFor is how long after its merge a pull request's app is watched.
const FollowFor = 7 * 24 * time.Hour

// Watch is an app whose status bears on one of our pull requests.
type Watch struct {
	App string
	// Base is the branch that the pull request goes into.
	Base   string
	Merged bool
}

// Watched lists the apps that Handle should be told of, also when they are healthy.
func (b Bot) Watched(ctx context.Context) ([]Watch, error) {
	r, err := b.start(ctx, &Result{})
	if err != nil {
		return nil, err
	}
	pulls, err := r.recentPulls(ctx)
	var watches []Watch
	for _, pull := range pulls {
		for _, app := range pull.watchedApps() {
			if watch := (Watch{app, pull.Base, pull.Merged}); !slices.Contains(watches, watch) {
				watches = append(watches, watch)
			}
		}
	}
	return watches, err
}

// watchedApps lists a pull request's own app, and after the merge also the reported ones that it frees.
func (p ownPull) watchedApps() []string {
	mergedLately := p.Merged && time.Since(p.MergedAt) < FollowFor
	switch {
	case p.For != 0, !p.Open && !mergedLately:
		return nil
	case p.Open:
		return []string{p.App}
	}
	apps := append([]string{p.App}, p.Frees...)
	return slices.DeleteFunc(apps, func(app string) bool { return slices.Contains(p.Healthy, app) })
}

// isAbout tells the pull request's app from a namesake on another cluster or branch.
func (r *run) isAbout(pull ownPull, e model.Evidence) bool {
	if !slices.Contains(pull.watchedApps(), e.App) {
		return false
	}
	for _, reported := range pull.Query.Evidence {
		// A metric's namespace is often that of the scrape, so only whole statuses are compared by it.
		if !reported.Detailed || !e.Detailed {
			reported.AppNamespace = ""
		}
		if reported.App == e.App && !live.MayBeSame(reported, e) {
			return false
		}
	}
	mustReadBase := e.App == pull.App && !pull.Indirect && e.TargetRevision != "" && r.isThisRepo(e.Repo)
	return !mustReadBase || r.branchOf(e.TargetRevision) == pull.Base
}

// followed is what is left to do once the evidence has been held against our pull requests.
type followed struct {
	// unexplained is the evidence without the apps that only wait for a merged fix to be applied.
	unexplained []model.Evidence
	stillStuck  []stuckAfterMerge
}

type stuckAfterMerge struct {
	pull     ownPull
	evidence model.Evidence
}

// follow says what the evidence means for our pull requests. It needs a current checkout to look at the open ones.
func (r *run) follow(ctx context.Context, all []model.Evidence, canDiagnose bool) (followed, error) {
	left := followed{unexplained: all}
	if !slices.ContainsFunc(all, showsProgress) {
		return left, nil
	}
	pulls, err := r.recentPulls(ctx)
	if err != nil {
		return left, err
	}
	left.unexplained = nil
	for _, e := range all {
		var about []*ownPull
		for i := range pulls {
			if showsProgress(e) && r.isAbout(pulls[i], e) {
				about = append(about, &pulls[i])
			}
		}
		explained := false
		if e.Recovered {
			err = r.followHealthy(ctx, about, e, canDiagnose)
		} else {
			explained, err = r.followStuck(ctx, about, e, &left)
		}
		if err != nil {
			return left, err
		}
		if !explained {
			left.unexplained = append(left.unexplained, e)
		}
	}
	return left, r.settleIssues(ctx, pulls)
}

// showsProgress reports whether evidence can tell how far an app is with a fix. A bare alert can't, nor its end.
func showsProgress(e model.Evidence) bool {
	if e.Recovered {
		return e.Healthy()
	}
	return len(e.Compared)+len(e.Attempted) > 0 || !e.Since.IsZero()
}

func (r *run) followHealthy(ctx context.Context, pulls []*ownPull, e model.Evidence, canDiagnose bool) error {
	for _, pull := range pulls {
		var err error
		if pull.Merged {
			err = r.followRecovery(ctx, pull, e)
		} else if canDiagnose && r.canWorkOn(pull.Base) {
			err = r.reportEarlyRecovery(ctx, *pull)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) followRecovery(ctx context.Context, pull *ownPull, e model.Evidence) error {
	order, commit, err := r.orderOf(ctx, *pull, e.Compared)
	if err != nil {
		return err
	}
	// An app that doesn't read the base branch never shows the merge commit, and neither does a metric.
	readsOtherCommits := pull.Indirect || e.App != pull.App
	seenNow := readsOtherCommits && e.Detailed
	onlyTimeKnown := len(e.Compared) == 0 && e.Since.After(pull.MergedAt)
	healthyWithoutCommit := order == unrelated && (seenNow || onlyTimeKnown)
	if order != afterMerge && !healthyWithoutCommit {
		return nil
	}
	return r.reportRecovery(ctx, pull, e.App, commit)
}

// followStuck reports whether the app is stuck only because it has yet to apply a merged fix.
func (r *run) followStuck(ctx context.Context, pulls []*ownPull, e model.Evidence, left *followed) (bool, error) {
	pulls = slices.DeleteFunc(pulls, func(pull *ownPull) bool {
		// An app that only waits for the patched one goes on by itself, unless the pull request says otherwise.
		mustRestart := strings.Contains(string(withLF([]byte(pull.Body))), argo.TerminateCommand(e.App)+"\n")
		return !pull.Merged || (e.App != pull.App && !mustRestart)
	})
	if len(pulls) == 0 {
		return false, nil
	}
	pull := *slices.MaxFunc(pulls, func(a, b *ownPull) int { return a.MergedAt.Compare(b.MergedAt) })
	attempted, _, err := r.orderOf(ctx, pull, e.Attempted)
	if err != nil {
		return false, err
	}
	compared, _, err := r.orderOf(ctx, pull, e.Compared)
	if err != nil {
		return false, err
	}
	beganBeforeMerge := !e.Since.IsZero() && e.Since.Before(pull.MergedAt)
	isOldOperation := attempted == beforeMerge || (attempted == unrelated && beganBeforeMerge)
	isNewOperation := attempted == unrelated && e.Since.After(pull.MergedAt)
	running := e.Phase == argo.Running || e.Phase == argo.Terminating
	failed := e.Phase == argo.Failed || e.Phase == argo.Errored
	switch {
	case isOldOperation && running:
		return true, r.askToTerminate(ctx, pull, e)
	case compared == beforeMerge:
		r.addOutcome(pull, Unchanged, "Argo CD has yet to see the merge in "+e.App+".")
		return true, nil
	case isOldOperation && failed:
		return true, r.askToSync(ctx, pull, e)
	case compared == afterMerge, attempted == afterMerge, isNewOperation:
		underWay := running || e.Health == argo.Progressing
		if !underWay || time.Since(e.Since) > live.DefaultStuckAfter {
			left.stillStuck = append(left.stillStuck, stuckAfterMerge{pull, e})
		}
	}
	return false, nil
}

// mergeOrder is where a commit stands to a pull request's merge commit.
type mergeOrder int

const (
	unrelated mergeOrder = iota // it is another repo's or another branch's
	beforeMerge
	afterMerge // or it is the merge commit
)

// maxCommitsCompared bounds the calls for an app with many sources.
const maxCommitsCompared = 5

// orderOf returns the order of the first of an app's commits that is on the pull request's base branch.
func (r *run) orderOf(ctx context.Context, pull ownPull, commits []string) (mergeOrder, string, error) {
	if pull.MergeCommit == "" {
		return unrelated, "", nil
	}
	for _, commit := range commits[:min(len(commits), maxCommitsCompared)] {
		shared, err := r.Forge.MergeBase(ctx, pull.MergeCommit, commit)
		switch {
		case errors.Is(err, forge.ErrNotFound):
		case err != nil:
			return unrelated, "", err
		case shared == pull.MergeCommit:
			return afterMerge, commit, nil
		case strings.HasPrefix(shared, commit) && !pull.Indirect:
			return beforeMerge, commit, nil
		}
	}
	return unrelated, "", nil
}
