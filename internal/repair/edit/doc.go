// Package edit turns changes to rendered objects into edits of the files that a person would edit.
//
// In go a tree with its render, and a list of model.Changes. Out comes the tree with the edits laid over it, or a
// Refusal that says what a person should change instead.
//
// Each change becomes a goal. A finder lists the sites at which the goal might be met, by walking the object's origin:
// a Kustomize patch, a Helm value, the object's own text, a generator's parameter. It guesses freely, because a guess
// is accepted only if a fresh render then differs by the changes and by nothing else. Of the sites that work, the one
// that changes the fewest other objects wins.
package edit
