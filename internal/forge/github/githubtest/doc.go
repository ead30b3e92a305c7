// Package githubtest is a stand-in for GitHub on loopback, backed by real git repositories.
//
// In go a test's repositories, issues and faults to inject. Out come an API address for the client, and what it wrote.
package githubtest
