// Package schema finds the values of a manifest that have a type which the API server refuses.
//
// In go a decoded manifest and, for a custom resource, its CRD. Out comes a list of [Mismatch]es. The types of the
// built-in kinds are read from the Go types of k8s.io/api. No range, pattern or required field is checked.
package schema
