// Package render turns an Application into the objects that Argo CD would apply.
//
// A [Request] and the checkout go into [Renderer.App]. A [Result] comes out: the objects, each with the file that it
// came from, and a gap for each part that is broken or couldn't be seen. A gap never hides the other objects.
//
// The work is split between two processes, so that no template can take the program down:
//
//  1. The parent reads each source of the Application, settles its type and revision, and makes a task of it.
//  2. A worker runs the task through the package helm, kustomize or directory. [Jobs] has its handler.
//  3. A worker fetches nothing. It replies with what it lacks; the parent fetches that and runs the task again.
//
// The parent keeps each output with a list of the files that were read for it. So after an edit, only the sources that
// read an edited file are rendered again. It also keeps the output on disk, with a digest of all that the render
// learnt of its files and of what was fetched. A later run takes it if it gets the same digest (kept.go).
package render
