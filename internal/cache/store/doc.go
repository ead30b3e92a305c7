// Package store keeps values on disk from one run to the next.
//
// A key and some bytes go into [Store.Add]. [Store.Find] hands back the values of that key, for the caller to check.
// A value is found only by the same build of the program, and only for the same repo.
//
// A store never fails a run: what is damaged, or can't be read or written, is only missing. Each value is one file with
// a checksum that appears by a rename, so any number of processes share a folder without locks.
package store
