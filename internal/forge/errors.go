package forge

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// The refusals that callers act on. GitHub tells them apart only by their texts, which are matched here alone.
var (
	ErrNoDrafts       = errors.New("the repository has no draft pull requests")
	ErrPullsForbidden = errors.New("GitHub Actions may not open pull requests")
	ErrExists         = errors.New("it already exists")
	ErrMoved          = errors.New("the branch has moved")
	ErrRuleset        = errors.New("a rule of the repository refuses it")
	ErrArchived       = errors.New("the repository is archived")
	ErrLocked         = errors.New("the conversation is locked")
)

// Error is a call that GitHub answered with an error.
type Error struct {
	// What is the thing that was tried, such as "open a pull request".
	What    string
	Status  int
	Message string
}

func (e *Error) Error() string {
	text := fmt.Sprintf("can't %s: GitHub answered %d %s", e.What, e.Status, e.Message)
	if e.Status == http.StatusUnauthorized {
		text += "; the token is wrong or has expired"
	}
	return text
}

// Is recognises the refusals above.
func (e *Error) Is(target error) bool {
	message := strings.ToLower(e.Message)
	for _, known := range []struct {
		text    string
		refusal error
	}{
		{"draft pull requests are not supported", ErrNoDrafts},
		{"not permitted to create or approve pull requests", ErrPullsForbidden},
		{"already exists", ErrExists},
		{"not a fast forward", ErrMoved},
		{"rule violation", ErrRuleset},
		{"protected branch", ErrRuleset},
		{"reference update failed", ErrRuleset},
		{"archived", ErrArchived},
		{"is locked", ErrLocked},
	} {
		if target == known.refusal && strings.Contains(message, known.text) { //nolint:errorlint // Is compares sentinels.
			return true
		}
	}
	return false
}

// RateLimitError is a rate limit that lasts longer than the client waits.
type RateLimitError struct{ Until time.Time }

func (e *RateLimitError) Error() string {
	return "GitHub's rate limit is spent until " + e.Until.UTC().Format(time.RFC3339)
}

// Status returns the HTTP status behind an error of a Client or of go-github, or 0.
func Status(err error) int {
	if answer, ok := errors.AsType[*Error](err); ok {
		return answer.Status
	}
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok && answer.Response != nil {
		return answer.Response.StatusCode
	}
	return 0
}

// Temporary reports whether the same call may succeed later.
func Temporary(err error) bool {
	_, limited := errors.AsType[*RateLimitError](err)
	_, unreached := errors.AsType[*url.Error](err)
	return limited || unreached || Status(err) >= http.StatusInternalServerError
}

// failed says what was tried. It returns nil for nil.
func failed(what string, err error) error {
	if err == nil {
		return nil
	}
	answer, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok || answer.Response == nil {
		return fmt.Errorf("can't %s: %w", what, err)
	}
	message := answer.Message
	for _, detail := range answer.Errors {
		if detail.Message != "" {
			message += ": " + detail.Message
		}
	}
	if message == "" {
		message = http.StatusText(answer.Response.StatusCode)
	}
	return &Error{What: what, Status: answer.Response.StatusCode, Message: message}
}
