// Package compat holds syncmend to its two promises: what users call keeps working, and what they stored still opens.
//
// Everything in testdata was written or accepted by the code of the first release, commit 6976f9b, and is never edited.
// surface.txt lists that release's Go API, commands, flags, JSON fields, settings and the Action's inputs and outputs;
// each line must still hold. The other files are its pull request, comment, commits, baselines and settings.
// Its job queues and routes are tested beside the server, in internal/server/release_test.go.
package compat
