// Package testtool gives tests the real programs that they run, the built syncmend, and files to work on.
//
// In goes a program's name or the texts of some files. Out comes a path on disk.
//
// A program that can be neither found nor installed skips the test, or fails it under CI=true.
package testtool
