// Package boot simulates the first sync of a world on an empty cluster, under Argo CD's rules. One such simulation is
// a play. The package has no I/O and no clock.
//
// In goes a [model.Graph]: each app's objects with their phase and wave, what each needs, and what provides that.
// Out come [model.BrokenOrder] values, each with a verdict and the chain of objects that wait for each other.
// Package rules names and words them.
//
// # Facts and clauses
//
// A play doesn't compare wave numbers. It turns the graph into facts that, once true, stay true:
//
//   - An object exists, and is ready.
//   - A step, which is one wave of one phase, is reached, and is passed.
//   - An app is created, is eligible for a sync, has started one, and is done.
//
// A fact comes true when all of its clauses are met, and a clause is met when any one of its facts is true. So a need
// with two providers is one clause of two facts. wire.go writes Argo CD's rules as clauses, and network.go finds every
// fact that can come true.
//
// # An example
//
// An app has a PreSync Job that reads a ConfigMap of the Sync phase. Its clauses include these:
//
//	the Job is ready          waits for   the ConfigMap exists      (the Job's need)
//	the ConfigMap exists      waits for   wave 0 is reached         (an object waits for its step)
//	wave 0 is reached         waits for   PreSync is passed         (steps run in order)
//	PreSync is passed         waits for   the Job is ready          (a step waits for health)
//
// None of the four can come true. blocks.go finds the cycle and reports a [model.LateStep] that blocks, with the Job as
// Waiting and the ConfigMap as AppliedTooLate. It then counts the Job's need as met and solves again, to find the
// faults that the first one hid.
//
// Now let another app hold the ConfigMap. There is no cycle, but nothing makes that app sync first. races.go keeps the
// ConfigMap from ever existing, solves again, and sees that the Job is created all the same. That is a [model.Race].
// It heals if the app only waits, or retries for long enough, and latches if the app gives up first.
//
// # What isn't known
//
// The repo may not show whether Argo CD has a health check for Applications, or progressive syncs. assumptions.go
// plays each possibility and keeps the mildest verdict. For the apps that evidence names as stuck, further plays count
// the needs that are only guesses. A fault that depends on a guess is Tentative.
//
// docs/boot-model.md states the rules for users.
package boot
