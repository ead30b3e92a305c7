package evidence

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// A status is what any structured shape says about one app, before conclusions are drawn from it.
type status struct {
	// Evidence holds the fields that are copied as they are.
	model.Evidence
	// compared are the revisions that the app is compared with, and synced those of its last operation.
	compared, synced []string
	lastHydration    hydration
	// sourceChanged is set when the app's sources are no longer those of its last operation.
	sourceChanged bool
	// manual is set when automated sync is known to be off, and generated when an ApplicationSet owns the app.
	manual, generated bool
	// deleting is set once the Application's deletion has been asked for.
	deleting bool

	// These four are of the last operation.
	dryRun  bool
	started time.Time
	message string
	results []argo.ResourceResult

	// remarks are texts that may or may not be errors.
	remarks    []string
	conditions []argo.Condition
	resources  []argo.ResourceStatus
	hydration  argo.Hydration
}

func failed(phase argo.OperationPhase) bool { return phase == argo.Failed || phase == argo.Errored }
func active(phase argo.OperationPhase) bool {
	return phase == argo.Running || phase == argo.Terminating
}

// operationUnfinished reports whether an operation is running, or has failed at the app's present revision.
func operationUnfinished(e model.Evidence) bool {
	failedAtThisRevision := failed(e.Phase) && !e.Stale
	return active(e.Phase) || failedAtThisRevision
}

// evidence draws the conclusions.
func (s status) evidence() model.Evidence {
	s.Stale = s.Phase != "" && (s.sourceChanged || differ(s.compared, s.synced))
	s.Revision = cmp.Or(commitAmong(s.synced), commitAmong(s.compared))
	s.Compared = s.lastHydration.dryCommits(s.compared)
	s.Attempted = s.lastHydration.dryCommits(s.synced)
	s.Since = s.started
	if s.Sync == argo.Synced && s.Health == argo.Healthy && !operationUnfinished(s.Evidence) {
		s.Recovered = !s.hydration.Failed && !s.deleting
	}
	s.results = s.withScopes(s.results)
	s.Live = s.liveObjects()
	s.OutOfSync = s.outOfSyncObjects()
	if s.Recovered {
		return s.Evidence
	}
	s.RetriesSpent = !active(s.Phase) && slices.ContainsFunc(s.texts(), gaveUp().in)
	s.Symptoms = Merge(s.reported(), s.hydrationFailure())
	s.Symptoms = Merge(s.Symptoms, s.implied())
	if len(s.Symptoms) == 0 {
		s.Symptoms = withoutReason(strings.Join(s.texts(), "\n"))
	}
	return s.Evidence
}

func (s status) texts() []string {
	texts := append([]string{s.message}, s.remarks...)
	for _, c := range s.conditions {
		texts = append(texts, c.Message)
	}
	return texts
}

// differ compares two lists of revisions, either of which may be abbreviated or unknown.
func differ(a, b []string) bool {
	same := func(a, b string) bool {
		if isCommit(a) && isCommit(b) {
			return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
		}
		return a == b
	}
	return len(a) > 0 && len(b) > 0 && !slices.EqualFunc(a, b, same)
}

func isCommit(revision string) bool {
	return len(revision) >= 7 && strings.Trim(revision, "0123456789abcdef") == ""
}

// commitAmong prefers a commit to the chart versions of an app's other sources.
func commitAmong(revisions []string) string {
	if i := slices.IndexFunc(revisions, isCommit); i >= 0 {
		return revisions[i]
	}
	return cmp.Or(revisions...)
}

// withScopes takes the namespace off cluster-scoped results, which Argo CD gives the app's destination all the same.
func (s status) withScopes(results []argo.ResourceResult) []argo.ResourceResult {
	listed := s.listed()
	for i, r := range results {
		r.Namespace = ""
		if _, listedWithoutNamespace := listed[r.Ref]; listedWithoutNamespace || kube.IsClusterScoped(r.Kind) {
			results[i] = r
		}
	}
	return results
}

// listed indexes status.resources.
func (s status) listed() map[kube.Ref]argo.ResourceStatus {
	listed := make(map[kube.Ref]argo.ResourceStatus, len(s.resources))
	for _, r := range s.resources {
		listed[r.Ref] = r
	}
	return listed
}

func (s status) outOfSyncObjects() []kube.Ref {
	var refs []kube.Ref
	for _, r := range s.resources {
		if r.Status == argo.OutOfSync && !r.Hook {
			refs = append(refs, r.Ref)
		}
	}
	return refs
}

// liveObjects leaves hooks out: they are deleted and made again, so that one existed proves nothing.
func (s status) liveObjects() []kube.Ref {
	var live []kube.Ref
	seen := map[kube.Ref]bool{}
	add := func(ref kube.Ref) {
		if !seen[ref] {
			seen[ref] = true
			live = append(live, ref)
		}
	}
	for _, r := range s.resources {
		if !r.Hook && exists(r) {
			add(r.Ref)
		}
	}
	// What an operation applied may have been deleted since, if that operation is old or the app is Missing after it.
	missingAfterwards := s.Health == argo.Missing && !active(s.Phase)
	mayBeDeleted := s.Stale || missingAfterwards
	listed := s.listed()
	for _, r := range s.results {
		now, isListed := listed[r.Ref]
		// Argo CD never prunes a namespace that CreateNamespace made, and doesn't list it.
		createdNamespace := r.Kind == "Namespace" && !isListed
		doubtful := mayBeDeleted && !createdNamespace
		wasApplied := r.Status == argo.ResultSynced && !isHook(r) && !s.dryRun
		if wasApplied && now.Health != argo.Missing && !doubtful {
			add(r.Ref)
		}
	}
	return live
}

// exists reports whether an entry of status.resources proves that its object is on the cluster.
func exists(r argo.ResourceStatus) bool {
	if r.Health == argo.Missing {
		return false
	}
	hasHealth := r.Health != "" && r.Health != argo.HealthUnknown
	return r.Status == argo.Synced || r.RequiresPruning || hasHealth
}
