// Package needs works out what each object of a world needs, and which objects provide it. It reads rendered objects
// only, and has no I/O.
//
// [Load] takes the controllers and the externals of a repo's settings, and adds the built-in descriptions in data/.
// [Knowledge.Build] then takes a [model.World] and returns a [model.Graph], which package boot plays. The graph has a
// [model.Node] for each object in each phase that applies it. A node has its wave, whether Argo CD waits for its
// health, and its needs.
//
// # An example
//
// App shop has a Deployment that reads Secret db, and an ExternalSecret whose target is db. App secrets installs the
// External Secrets operator and its CRDs. Build first indexes what every node of the cluster provides. An object
// provides itself, and the operator's description adds that an ExternalSecret yields its target. Build then resolves
// these needs, among others:
//
//	object           needs            fails at     provider
//	Deployment       Secret db        readiness    the ExternalSecret, once it is ready
//	ExternalSecret   its CRD          validation   the CRD in app secrets, once it exists
//	ExternalSecret   its controller   readiness    the operator's Deployment, once it is ready
//
// Whether those come in a workable order is for package boot to say.
//
// # What isn't known
//
// A need with no provider is kept, and assumed to be met from outside the repo. A need that is only a guess, as that
// a Job talks to its app's database, is [model.Soft]. It states its assumption, and counts only when evidence points
// to it.
//
// # Adding a need
//
// For an operator's kinds, add a description to data/controllers; docs/controllers.md has the format. Any other need
// is a method that cluster.resolve calls, in a file named for its subject.
package needs
