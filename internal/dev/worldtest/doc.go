// Package worldtest makes up small GitOps repos for property tests.
//
// A seed goes into [Generate], and a [Repo] comes out. [Repo.Files] writes it as YAML for syncmend to scan.
// [Repo.Converges] simulates its sync with code that the product doesn't share, so that a test can compare the two.
package worldtest
