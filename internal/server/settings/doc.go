// Package settings lets each of the server's flags be given as a variable, or as a key in the operator's file.
//
// In go the parsed flags, the environment and that file. [Fill] sets the flags that were not given.
package settings
