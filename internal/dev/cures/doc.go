// Package cures tests the cures for the faults that aren't about order.
//
// One test has real Argo CD judge them; `make test-argocd` runs it. In goes a table of small apps, which share one
// cluster. Each is brought to its fault, patched by `fix --live --write`, and must then be Synced and Healthy, also
// after one more sync, with the values of its controllers as they were.
//
// The other tests need no cluster. They give a lasting diff as evidence, in each layout that a repo may have, and
// check the finding and the file that its patch edits.
package cures
