package forge

import (
	"errors"
	"time"
)

// ErrRefused matches every call that the forge understood and turned down, as opposed to an outage or a rate limit.
var ErrRefused = errors.New("the forge refuses the call")

// The reasons for a refusal that callers act on. One error may match several.
var (
	ErrUnauthorized   = errors.New("the credentials are wrong or have expired")
	ErrForbidden      = errors.New("the credentials lack a permission")
	ErrNotFound       = errors.New("it doesn't exist")
	ErrExists         = errors.New("it already exists")
	ErrEmpty          = errors.New("the repository is empty")
	ErrArchived       = errors.New("the repository is archived")
	ErrMoved          = errors.New("the branch has moved")
	ErrRuleset        = errors.New("a rule of the repository refuses it")
	ErrNoDrafts       = errors.New("the repository has no draft pull requests")
	ErrPullsForbidden = errors.New("a workflow may not open pull requests")
	ErrLocked         = errors.New("the conversation is locked")
)

// RateLimitError is a rate limit that lasts longer than a call waits.
type RateLimitError struct {
	// Forge names the service, such as GitHub.
	Forge string
	Until time.Time
}

func (e *RateLimitError) Error() string {
	return e.Forge + "'s rate limit is spent until " + e.Until.UTC().Format(time.RFC3339)
}
