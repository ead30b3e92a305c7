// Package suggest finds the known names that a mistyped one was probably meant to be.
//
// A word and the known names go into [Nearest]. Up to three close names come out, nearest first.
package suggest
