// Package live asks a running Argo CD about its Applications.
//
// In go [Options], which name a kubeconfig or an Argo CD server and its token. Out comes one [model.Evidence] for each
// app, marked Fresh. An app that has not recovered also gets the error texts of its recent events.
//
// There are four ways to ask:
//
//   - [Stuck] gives the apps that are stuck, for a poll that files a job for each.
//   - [Survey] gives those and the healthy apps, for a diagnosis: a healthy provider is not the cause of an incident.
//   - [Verify] checks an alert or an issue against the cluster, and adds the healthy apps but no other stuck one.
//   - [App] gives one app, whatever its state.
//
// The package sends nothing but GET requests, follows no redirect, and never asks Argo CD to refresh an app.
package live
