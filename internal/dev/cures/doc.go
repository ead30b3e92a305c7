// Package cures holds one test: real Argo CD shows each fault that isn't about order, and accepts syncmend's patch.
//
// In goes a table of small apps, which share one cluster. Each is brought to its fault, patched by `fix --live --write`,
// and must then be Synced and Healthy, also after one more sync, with the values of its controllers as they were.
// `make test-argocd` runs it.
package cures
