// Package discover finds a repo's Applications with no configuration, renders them and sorts them into worlds.
// A world is one Argo CD with one environment.
//
// In goes a checkout, with any edits laid over it. Out comes a [model.Repo]: the worlds with their rendered apps, and
// a note for each Application or ApplicationSet that was left out. [Loader.Load] works in five steps:
//
//  1. The index says what each file is, and the layout which kustomizations and charts include which (index.go,
//     layout.go).
//  2. A candidate is a file, overlay or chart that a person may apply by hand. Its Applications and ApplicationSets
//     are the top apps (candidates.go, roots.go).
//  3. The survey follows each top app to all that it yields. Those that no other reaches are the roots (survey.go).
//  4. Roots that one Argo CD can hold together form a group (group.go).
//  5. Each group is rendered into a world, and again if that showed new settings or clusters (world.go, pass.go).
//
// Which URLs name the scanned repo is learnt on the way (identity.go).
package discover
