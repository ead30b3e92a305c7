// Package rules holds every kind of fault that syncmend knows. Each is one Rule in one file, listed in all.go.
//
// In goes a Pass: one world's graph of needs. With it come either the broken orders that the boot found, or a stuck
// app's evidence. Out come model.Faults, each with its id, its message and its place. For a fault, Plans then gives
// the changes that may cure it, and Advise what to tell a person.
//
// A rule reads no file and writes no byte. It points to places with anchors, and asks for edits with changes.
// docs/architecture.md shows a whole rule.
package rules
