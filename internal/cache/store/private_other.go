//go:build !unix

package store

import "io/fs"

// isPrivate trusts the access list that the folder inherits from the user's profile.
func isPrivate(fs.FileInfo) bool { return true }
