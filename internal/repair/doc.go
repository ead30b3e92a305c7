// Package repair gives each finding a checked patch, or advice. It writes no file.
//
// In go the options of a scan. Out comes that scan with a Fix on every finding and the merged edits in its report,
// beside a scan of the patched tree.
//
// For a fault that is to be patched, the fault's rule offers plans. Package edit finds the bytes for a plan, and the
// engine judges the tree with those laid over it. The plan is accepted if the fault is gone. A new fault must be cured
// in the same patch, or the plan is dropped.
package repair
