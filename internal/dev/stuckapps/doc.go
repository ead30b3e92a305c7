// Package stuckapps tests syncmend's answers about a running cluster, on real Argo CD.
//
// In go small apps, each of which is brought up healthy and then broken in its own way. Out comes a verdict on
// `fix --live`: it must name each cause through a kubeconfig and through argocd-server, with only the roles under
// deploy/rbac, and the file that `syncmend snapshot` prints must give the same findings. `make test-argocd` runs it.
package stuckapps
