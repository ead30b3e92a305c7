// Package kustomize builds a kustomization as kustomize build does, without letting the library reach outside.
//
// A folder and [Options], which hold the Application's overrides, go into [Render]. Objects come out, each with the
// document that it was made from and the kustomizations that it passed through.
//
// The library would download, clone and run what a kustomization names. So every kustomization is read here first,
// and the library gets a copy in which each such entry is replaced by local text or left out. Each entry that is left
// out is a gap. Patches and replacements are then adapted, so that those aimed at a missing part don't fail the build.
package kustomize
