// Package graph draws the order in which a cold boot applies a repo.
//
// A scan's result goes in, and text, Mermaid, DOT or one self-contained HTML page comes out. Every format draws the
// same view: a lane for each app, split into its sync steps, a box for each object, and an arrow from an object to
// what it needs. The objects and arrows on a finding's chain are marked with its verdict.
//
// Unless Options.All is set, a crowded step shows only the objects that say most about the order, and a large repo
// folds the apps that no serious finding touches.
package graph
