// Package plan turns a world, as the model sees it, into what a throwaway cluster needs to boot it.
//
// In goes a [Request]: a world's graph, and the apps asked about. Out comes a [Plan]: the roots to apply, Argo CD's
// settings, which apps Argo CD renders itself and for which syncmend's render stands in, what is put in place because
// it comes from outside the repo, and a sentence for each thing that is left out. It does no I/O.
package plan
