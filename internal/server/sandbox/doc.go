// Package sandbox reads a repository in a child process that has no credentials, under a time and a memory limit.
// Whatever a repository does to that process costs one job.
//
// In goes a folder with a commit's files. Out comes a diagnosis, or the list of its apps. With a [Standby], the
// next diagnosis of the same commit goes to the same child.
package sandbox
