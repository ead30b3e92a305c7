// Package github is the forge.Forge for github.com and GitHub Enterprise Server, over the REST API.
//
// New takes a repository's name and a token, and returns a Client. Each call is retried after a server's error or a
// broken connection, and waits out a short rate limit (transport.go). GitHub's statuses and messages become the
// sentinels of package forge (errors.go). A push needs no git: it builds the tree and the commit through the API, and
// marks the commit so that a person's push can be told from ours (push.go).
//
// The subpackage ghapp signs in as a GitHub App, and githubtest is a stand-in for GitHub in tests.
package github
