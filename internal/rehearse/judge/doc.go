// Package judge boots one repo on a running cluster, and decides from the cluster's state how that ends.
//
// In goes a [Trial]: the roots to apply, and any slow providers. Out comes a [Result]: converged, stuck or undecided,
// with each app as Argo CD reports it. Several trials may share a cluster if they share no names.
//
// A trial keeps a set of facts, such as "this object is Synced", that only grows. While Argo CD, the controllers of
// Kubernetes or a fake has work in hand, the judge waits. When none has and no new fact has come, it asks Argo CD to
// refresh, and waits until it has. If there is still nothing new, only time can change anything, so the trial's clock
// skips to the next retry, deadline or slow provider. With none left, or only retries that have already failed since
// the last new fact, the repo is stuck.
package judge
