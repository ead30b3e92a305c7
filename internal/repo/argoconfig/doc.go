// Package argoconfig finds the version and the settings of the Argo CD that runs a world.
//
// In go a rendered world, what the repo's files declare about Argo CD ([Read]), and what the user has stated. Out come
// the [model.ArgoSettings]: the version, Kustomize's build options, whether progressive syncs are on, and what each
// custom health check waits for. That last is learnt by running the check's Lua on made-up objects, as a worker job.
//
// What the user states outranks the rest. Next comes the Argo CD that the world's own apps deploy: it is seen whole,
// so a setting that it lacks is off. A file that no app deploys may or may not be applied by hand. A setting in it
// counts where nothing else decides, but a setting that it lacks stays unknown.
package argoconfig
