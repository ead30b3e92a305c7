// Package manifest reads YAML and JSON manifests as Argo CD does, and turns them into model objects.
//
// A file's name and bytes go in. [Parse] gives its objects, each with its line, and passes over YAML that is no
// manifest. [ReadStream] is for a renderer's output, in which every document must be one. [Documents] gives the plain
// values of any YAML file, by the rules of YAML 1.1.
//
// Bad input gives an [Error] with the file, the line and the cause, along with all that could be read.
package manifest
