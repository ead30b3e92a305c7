// Package worker runs untrusted work in copies of our own binary.
//
// Go can neither stop a runaway template nor survive running out of memory, so each job runs in a child process.
// In go a job's name and its request, as bytes. Out comes the reply, or a LimitError if the job passed its time, memory
// or size limit. Pool is the parent's side, and Serve the child's.
package worker
