package forge

import "context"

// Forge works on one repository.
type Forge interface {
	// Repo reads the repository.
	Repo(ctx context.Context) (Repo, error)

	History
	Branches
	Pulls
	Reviews
	Issues
	Comments
	Accounts
}

// Repo is what the forge says of a repository.
type Repo struct {
	// Name is owner/name as it is now, so after a rename it differs from the name that was asked for.
	Name          string
	DefaultBranch string
	Links         Links
}

// Links makes the addresses of a repository's web pages.
type Links interface {
	// Line shows a line of a file at a commit. Line 0 means the whole file.
	Line(commit, file string, line int) string
	// NewPull is the page on which a person can open a pull request from a branch.
	NewPull(base, branch string) string
}

// Accounts tells who we are, and whom to trust.
type Accounts interface {
	// Login returns the account behind the credentials, or "" if the forge won't tell.
	Login(ctx context.Context) (string, error)
	// CanWrite reports whether a user may push to the repository.
	CanWrite(ctx context.Context, login string) (bool, error)
}

// User is the author of a pull request or a comment.
type User struct {
	Login string
	Bot   bool
}
