// Package queue stores the server's work durably and hands it out.
//
// River times and dispatches the work. What its free edition lacks is kept in a table of our own: events that merge
// into a waiting job, one running job per lane, and a heartbeat that lets a crash be noticed in seconds. A River job
// is only a ticket that says "try job N now". A spare ticket does nothing, and a lost one is issued again.
//
// In go events, through [Queue.Submit]. Out come jobs, each handed to the [Handler] until it has an outcome.
package queue
