package forge

import "context"

// Reviews asks for reviews of a pull request, and gives them.
type Reviews interface {
	// RequestReview asks users, and teams that are written ORG/TEAM. If one of them is refused, none is asked.
	RequestReview(ctx context.Context, number int, reviewers []string) error
	// Hunks returns, for each file that a pull request changes, the lines of its head that the diff shows.
	Hunks(ctx context.Context, number int) (map[string][]Lines, error)
	// Reviews lists the reviews, oldest first.
	Reviews(ctx context.Context, number int) ([]Comment, error)
	// CreateReview comments on lines of a commit, each within one of the Hunks. It is not retried, so after an error
	// the review may exist.
	CreateReview(ctx context.Context, number int, commit, body string, comments []LineComment) error
}

// Lines is a range of a file's lines. They count from 1, and Last is one of them.
type Lines struct{ First, Last int }

// Holds reports whether all of other is in the range.
func (l Lines) Holds(other Lines) bool { return l.First <= other.First && other.Last <= l.Last }

// LineComment is a part of a review.
type LineComment struct {
	Path string
	Lines
	Body string
}
