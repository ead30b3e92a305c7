// Package codeowners reads GitHub's CODEOWNERS file.
//
// In goes its text. Out come the users and teams that own a path. It follows GitHub's "About code owners": the last
// matching line wins, and a pattern is as in .gitignore, but with no ! and no [ ].
package codeowners
