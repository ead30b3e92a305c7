// Package child runs one rehearsal in a copy of this binary.
//
// In go a plan and the work tree, to [Run]. Out comes an [Answer]: the judge's result, and the live objects of the
// apps that didn't settle. The binary's main must call [Serve] first.
//
// The copy exists for two reasons. Where the kernel allows it, it gets namespaces of its own, with loopback for its
// only network. And it outlives its parent just long enough to clean up: when its standard input closes, however the
// parent ended, it kills the cluster and removes the folder.
package child
