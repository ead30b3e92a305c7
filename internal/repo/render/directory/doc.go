// Package directory renders a folder of YAML, JSON and Jsonnet files.
//
// A checkout, a path and the Application's directory block, as [Options], go into [Render]. The objects of the files
// that those options select come out, with a gap for each file that can't be read.
//
// It mirrors findManifests in Argo CD 3.5's reposerver/repository/repository.go.
package directory
