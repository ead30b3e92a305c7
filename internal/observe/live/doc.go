// Package live asks a running Argo CD about its Applications, and takes a snapshot of what the stuck ones need.
//
// In go [Options], which name a kubeconfig or an Argo CD server and its token. Out comes one [model.Evidence] for each
// app, marked Fresh, and for a diagnosis a [model.Snapshot].
//
// There are four ways to ask:
//
//   - [Stuck] gives the status of the apps that are stuck, for a poll that files a job for each.
//   - [App] gives the status of one app, whatever its state.
//   - [Survey] gives the stuck and the healthy apps, with a snapshot.
//   - [Verify] checks an alert or an issue against the cluster. It adds the healthy apps and a snapshot, but no other
//     stuck app.
//
// A snapshot costs one list of the Applications, and then requests for the stuck apps alone. kubeobjects.go makes
// those through a kubeconfig, and argoobjects.go through Argo CD's API.
//
// The package sends nothing but GET requests, follows no redirect, and never asks Argo CD to refresh an app.
package live
