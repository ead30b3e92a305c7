// Package rehearse boots a repo on a throwaway real Argo CD, so that Argo CD itself judges the model and its patches.
//
// In go the options of a scan, and the programs to run. Out of [Run] comes a [Result]: converged, stuck or undecided,
// with each app in Argo CD's own words. [Fixer] gives a repair in which each patch is rehearsed before and after, and
// withheld if it is refuted.
//
// The packages below it, in the order of their use:
//
//	plan     turns a world into roots, settings, stand-ins, and what comes from outside the repo
//	child    runs the rest in a copy of this binary, which has no network and always cleans up
//	cluster  starts the processes, and serves the repo
//	guard    rewrites what would point Argo CD at anything real
//	fake     plays the kubelet, volumes, load balancers, operators and webhooks
//	judge    applies the roots, and reads the outcome from the cluster's state
//	kubeapi  is their client
package rehearse
