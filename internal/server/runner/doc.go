// Package runner does the queue's jobs.
//
// In goes a queue.Job of a kind from package task. Out comes a queue.Result with an outcome and a reason, or an error
// after which the queue tries again. Each job reads GitHub afresh, so any of them is safe to repeat.
package runner
