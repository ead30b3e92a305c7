// Package cluster runs a throwaway Kubernetes control plane and Argo CD as plain processes.
//
// In go the [Programs] and Argo CD's settings. Out comes a [Cluster]: an API server on loopback, and git repos that its
// Argo CD reads under their own https URLs. It has no kubelet; package fake plays that part.
//
// The processes get an environment of our own making, so they never see the user's kubeconfig or credentials. Argo CD's
// requests go to a proxy that serves those repos and dials nothing. The API server's calls to webhooks end in this
// process too.
package cluster
