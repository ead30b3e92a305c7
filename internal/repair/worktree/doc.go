// Package worktree writes edits into the user's folder: all of them, or none.
//
// In go a folder and edits, each with a file's text before and after. Write lists them in a journal at the top of the
// folder, puts the new and the old text beside each file, and then swaps the new texts in by renames. An error or a
// signal leaves the folder as it was. If the process is killed outright, the journal stays, and Recover or the next
// Write uses it to put the old texts back and to remove the copies.
package worktree
