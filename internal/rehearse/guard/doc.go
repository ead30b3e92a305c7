// Package guard keeps a rehearsal from touching anything real.
//
// In go [Rules]. Out comes an admission webhook, through which every Application, ApplicationSet, AppProject, cluster
// Secret and argocd-cm passes on its way into the throwaway cluster, however it was rendered. Each is rewritten so that
// Argo CD knows no cluster but this one, reads no repo but those that are served, calls no SCM provider or plugin, and
// runs no program of the repo's. [IgnoreRewrites] tells Argo CD not to take those rewrites for differences.
package guard
