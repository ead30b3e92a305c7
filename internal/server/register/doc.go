// Package register creates the GitHub App through GitHub's manifest flow: a local page posts the manifest to GitHub,
// a person confirms it there, and GitHub sends the browser back with a code that is worth the App's credentials.
//
// In go the App's name and the server's address. Out comes a folder with the App's credentials.
package register
