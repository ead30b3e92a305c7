// Package source reads a checkout without ever leaving it, with edits laid over it.
//
// In goes a folder. Out comes a Tree, from which every other package reads files. Tree.With gives a second tree with
// some files replaced, which is how a patch is tried without writing it. A Memo keeps what was worked out from one tree
// for the others, as far as their edits don't reach it.
package source
