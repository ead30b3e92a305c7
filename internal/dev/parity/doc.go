// Package parity checks our renders against the real helm and kustomize programs.
//
// A repo and the paths of those programs go in, as [Options]. A [Verdict] for each app comes out: equal, skipped, or
// different, with the objects and fields that differ.
//
// It builds each command line from the Application by itself, and shares no code with the renderer for that, so that
// a misreading in one shows as a difference.
package parity
