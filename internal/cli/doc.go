// Package cli is syncmend's command line: one file a command.
//
// In go a Process (arguments and streams) and a context that a signal cancels. Out comes the exit status. A command
// checks its flags, calls engine, repair or bot, and prints the result. Results go to standard output; progress,
// warnings and errors go to standard error.
package cli
