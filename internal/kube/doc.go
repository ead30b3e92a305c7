// Package kube holds what syncmend knows of Kubernetes itself. It does no I/O and imports no other package of ours.
//
// In go decoded objects ([Fields]) and their names ([Ref], [GroupKind]). Out come answers that hold on every cluster:
//
//   - the value at a [Path] of an object;
//   - the group and version in an apiVersion ([SplitAPIVersion]);
//   - whether a group needs a CRD ([IsBuiltInGroup]) and whether a kind has a namespace ([IsClusterScoped]);
//   - which kinds run pods ([GroupKind.IsWorkload]), and where their pod spec is ([PodSpecPath]);
//   - which versions are no longer served ([RemovalOf]), and which fields can't change ([ImmutableFields]).
//
// What depends on a repo or a cluster, such as the scope that a CRD gives its kind, is for the caller to check first.
package kube
