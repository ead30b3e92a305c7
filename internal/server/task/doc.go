// Package task says what kinds of job the server has, and how each is stored in the queue.
//
// In goes an alert or a [Payload]. Out comes a queue.Event, whose key decides which events merge into one job. [Decode]
// reads a stored payload, also one of an older release.
package task
