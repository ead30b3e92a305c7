package forge

import (
	"context"
	"time"
)

// MaxBody is the most characters that the body of a pull request or a comment may have.
const MaxBody = 65536

// Pulls reads and writes pull requests. Unless they say otherwise, its lists are oldest first and leave out
// pull requests from forks.
type Pulls interface {
	// Pull reads one pull request, which may come from a fork.
	Pull(ctx context.Context, number int) (Pull, error)
	// OpenPulls lists the open pull requests.
	OpenPulls(ctx context.Context) ([]Pull, error)
	// ClosedPulls lists the closed and merged pull requests that changed since a time, the last changed first.
	// It may stop after some thousands.
	ClosedPulls(ctx context.Context, since time.Time) ([]Pull, error)
	// OpenPullsAt lists the open pull requests whose head is a commit, also those from forks.
	OpenPullsAt(ctx context.Context, commit string) ([]Pull, error)
	// PullsFrom lists the pull requests of any state from one branch. It takes what Repo returned, since the
	// repository may have been renamed.
	PullsFrom(ctx context.Context, repo Repo, branch string) ([]Pull, error)
	// CreatePull opens a pull request. It fails with ErrExists if the branch has an open one.
	CreatePull(ctx context.Context, pull Pull) (Pull, error)
	// EditPull sets the body, and the title unless that is empty.
	EditPull(ctx context.Context, number int, title, body string) error
	// ClosePull closes a pull request and sets its body, in one step.
	ClosePull(ctx context.Context, number int, body string) error
}

// Pull is a pull request.
type Pull struct {
	Number      int
	URL         string
	Title, Body string
	// Branch is to be merged into Base.
	Branch, Base string
	// Head is the newest commit of Branch.
	Head         string
	Author       User
	Draft        bool
	Open, Merged bool
	// Fork is set if Branch is in another repository.
	Fork bool
	// MergeCommit is the commit that the merge put on Base. While the pull request is open it is a trial merge, which
	// may be missing or outdated.
	MergeCommit string
	MergedAt    time.Time
	// Conflicts is false in a list, and for as long as the forge hasn't worked it out.
	Conflicts bool
}

// Comments reads and writes the comments on issues and pull requests. It fails with ErrNotFound if the issue was
// deleted or moved, and with ErrLocked if it takes no comments.
type Comments interface {
	// Comments lists the comments, oldest first.
	Comments(ctx context.Context, number int) ([]Comment, error)
	// CreateComment adds a comment once, even if a reply is lost.
	CreateComment(ctx context.Context, number int, body string) (Comment, error)
	// Acknowledge shows that a comment was read. It is safe to repeat.
	Acknowledge(ctx context.Context, id int64) error
	// EditComment replaces a comment's body.
	EditComment(ctx context.Context, id int64, body string) error
	// DeleteComment removes a comment, unless it is gone already.
	DeleteComment(ctx context.Context, id int64) error
}

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID     int64
	Author User
	Body   string
}

// Issues reads, labels and closes issues. It fails with ErrNotFound if the issue was deleted or moved.
type Issues interface {
	Issue(ctx context.Context, number int) (Issue, error)
	// CloseIssue closes an issue as completed.
	CloseIssue(ctx context.Context, number int) error
	// AddLabels labels an issue or a pull request.
	AddLabels(ctx context.Context, number int, labels []string) error
}

// Issue is an issue.
type Issue struct {
	Title, Body string
	Open        bool
}
