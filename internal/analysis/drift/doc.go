// Package drift names the fields by which Argo CD calls an object OutOfSync.
//
// In go an app's rendered objects, a snapshot of its cluster and Argo CD's settings. Out come [model.Difference]s, each
// with both values, who wrote the live one, and why the two differ.
//
// It takes Argo CD's steps (gitops-engine/pkg/diff and util/argo/diff, 3.5): apply the ignore rules to both objects,
// predict what a sync makes of the live one, and compare that with the live one. The prediction is a three-way patch
// under client-side apply, and a structured merge under server-side apply. Where the snapshot holds Argo CD's own
// prediction, that is used instead.
//
// Two steps need what only a server has, and are approximated. The defaults of built-in kinds are known from a short
// table. ServerSideDiff, which asks for a dry run, is taken to repeat whatever the server did to the live object.
//
// An object that the snapshot lacks is foreseen, as far as the repo proves: from its CRD's defaults, an autoscaler that
// targets it, or an annotation that asks for a CA bundle. An object that wasn't rendered is read back from the cluster.
package drift
