// Package machine tells a fault of the machine from a fault of the input.
//
// A full disk or a killed process says nothing about a repo, so it must never become a gap or a finding. An error goes
// into a [Latch], from wherever it happens. Out comes the first that the machine caused, which ends the run.
package machine
