// Package appset expands an ApplicationSet into its Applications without a cluster. It follows
// applicationset/generators and applicationset/utils of Argo CD v3.5.
//
// In go the set, the checkout and what is known of the clusters. Out come the generated Applications, and a gap for
// whatever couldn't be generated. [Expand] works in three steps:
//
//  1. Each generator yields rows of parameters, and the template is filled with each row to make a draft. Templates
//     are untrusted, so this runs as a worker job that reads nothing: it asks for the git listings that it needs.
//  2. A parameter that only a running Argo CD knows gets a stand-in value that starts with "unknown-". If such a value
//     ends up in a path, and only one path of the repo fits, that path is taken and the app says so (infer.go).
//  3. Each draft becomes an Application, with the RollingSync steps that select it.
package appset
