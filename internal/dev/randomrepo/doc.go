// Package randomrepo makes small GitOps repos from a seed, so that the boot model can be held against real Argo CD.
//
// In goes a seed. Out comes a [Repo]: its files, the settings of the Argo CD that it is for, and which of its apps is
// slow. A repo has up to three apps, which are applied by hand, by a parent or by an ApplicationSet. Each has a few
// objects that need each other, in random apps, phases and waves. So some repos are sound, and some deadlock or race.
//
// The generator knows nothing of the model, and doesn't know which repos are sound. Every need has a provider, a
// real API server accepts every manifest, and every name holds the seed, so that many repos can share a cluster.
//
// The tests compare. TestArgoCDAgreesWithTheModel boots each repo, and each patch of it, and takes the flags -seeds and
// -argocd. TestArgoCDFollowsTheVersionRules boots one repo for each rule that depends on the version.
package randomrepo
