// Package diagnose says which fault explains a stuck app.
//
// In go the faults of each world, and the evidence about one app. Out come model.Diagnosis values, the best first.
// Each names a fault, and says how sure that is:
//
//   - Shown: an error text confirms a fault of the repo, or a rule makes a fault from that text.
//   - Likely: there is no such text, and the fault would give the reported status.
//   - Guess: the best of the suspects, with what would settle it.
//
// Only the first two justify a patch. Most stuck apps have no ordering fault, so a bare alert proves little.
package diagnose
