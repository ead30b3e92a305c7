// Package permits holds each app of a world against its AppProject.
//
// In goes a graph. Out come the [Denial]s of each app: the sources, destinations and kinds that its project forbids.
// Package argo decides what a project permits. This one adds what the repo leaves open, such as the server behind a
// cluster's name or the scope of an unknown kind, and always gives the app the benefit of the doubt.
package permits
