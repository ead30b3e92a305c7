// Package plan works out what must change in the rendered objects to cure a broken order. It never says in which file.
//
// In goes a model.BrokenOrder, with a way to ask which objects can't be edited. Out come Plans, the best first. Each is
// a list of model.Changes that has yet to be checked.
//
// The way in which the order is broken picks the cure. Inside one app that is a wave or a phase. Across apps it is a
// wave or a RollingSync step where Argo CD really waits, and otherwise a retry.
//
// Waves are solved for the app as a whole. Each provider must come no later than its consumer, and every order that
// holds today must go on holding. The solver tries providers earlier and consumers later, and ranks the solutions by
// the objects that they move.
//
// The functions that return one model.Change, such as SetWave, serve any rule.
package plan
