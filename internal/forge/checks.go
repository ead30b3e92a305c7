package forge

import "context"

// Checks reports on commits. Only an App can, and only where it was granted that.
type Checks interface {
	// ReportCheck sees to it that a commit has this result. It adds nothing that is there already, so it is safe to
	// repeat, also after it failed half way.
	ReportCheck(ctx context.Context, run CheckRun) error
}

// Conclusion is how a check ended.
type Conclusion string

// The conclusions. A required check is met by all but Failure.
const (
	Success Conclusion = "success"
	Failure Conclusion = "failure"
	Neutral Conclusion = "neutral"
)

// CheckRun is the result of one check of one commit.
type CheckRun struct {
	Name, Commit string
	Conclusion   Conclusion
	// Title is plain text, and Summary is Markdown.
	Title, Summary string
	Annotations    []Annotation
	// Attempt, unless empty, names a person's request to run the check again. Each gets a result of its own.
	Attempt string
}

// Annotation is a fault on one line of the commit, in plain text.
type Annotation struct {
	Path           string
	Line           int
	Title, Message string
}
