// Package engine is one scan: from a checkout and its evidence to a report.
//
// In go Options: a folder, the apps and worlds asked about, and the evidence. Out comes a Result. It holds the report
// that is printed, and behind each finding the fault and the decision about it.
//
// A scan has these steps:
//
//  1. Load finds and renders the apps (package repo/discover).
//  2. Judge builds each world's needs, plays its boot and runs the rules (the packages under analysis).
//  3. The evidence picks each stuck app's cause (package analysis/diagnose).
//  4. Each fault gets a Decision and its line numbers, and becomes a finding.
//
// A Session keeps its renders, so that package repair can judge the same checkout with edits laid over it.
package engine
