package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
)

// refusalsByText are those that GitHub tells apart only by a part of its message.
var refusalsByText = map[string]error{
	"draft pull requests are not supported":            forge.ErrNoDrafts,
	"not permitted to create or approve pull requests": forge.ErrPullsForbidden,

	"already exists":          forge.ErrExists,
	"not a fast forward":      forge.ErrMoved,
	"rule violation":          forge.ErrRuleset,
	"protected branch":        forge.ErrRuleset,
	"reference update failed": forge.ErrRuleset,
	"archived":                forge.ErrArchived,
	"is locked":               forge.ErrLocked,
}

var refusalsByStatus = map[int]error{
	http.StatusUnauthorized: forge.ErrUnauthorized,
	http.StatusForbidden:    forge.ErrForbidden,
	http.StatusNotFound:     forge.ErrNotFound,
	http.StatusGone:         forge.ErrNotFound,
}

// apiError is a call that GitHub answered with an error.
type apiError struct {
	// what is the thing that was tried, such as "open a pull request".
	what    string
	status  int
	message string
	// reasons are the sentinels that the error matches.
	reasons []error
}

func (e *apiError) Error() string {
	text := fmt.Sprintf("can't %s: GitHub answered %d %s", e.what, e.status, e.message)
	if e.status == http.StatusUnauthorized {
		text += "; the token is wrong or has expired"
	}
	return text
}

func (e *apiError) Is(target error) bool { return slices.Contains(e.reasons, target) }

// Failed turns an error of go-github into one that says what was tried, and matches the sentinels of package forge.
// It returns nil for nil.
func Failed(what string, err error) error {
	if err == nil {
		return nil
	}
	answer, ok := errors.AsType[*gogithub.ErrorResponse](err)
	if !ok || answer.Response == nil {
		return fmt.Errorf("can't %s: %w", what, err)
	}
	status := answer.Response.StatusCode
	message := answer.Message
	for _, detail := range answer.Errors {
		if detail.Message != "" {
			message += ": " + detail.Message
		}
	}
	if message == "" {
		message = http.StatusText(status)
	}
	return &apiError{what: what, status: status, message: message, reasons: reasonsFor(status, message)}
}

func reasonsFor(status int, message string) []error {
	var reasons []error
	if status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		reasons = append(reasons, forge.ErrRefused)
	}
	if reason, ok := refusalsByStatus[status]; ok {
		reasons = append(reasons, reason)
	}
	for text, reason := range refusalsByText {
		if strings.Contains(strings.ToLower(message), text) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// Meaning makes an error from Failed match one more sentinel if it has one of the statuses. It is for a status whose
// meaning depends on the call.
func Meaning(err, reason error, statuses ...int) error {
	if answer, ok := errors.AsType[*apiError](err); ok && slices.Contains(statuses, answer.status) {
		answer.reasons = append(answer.reasons, reason)
	}
	return err
}

// temporary reports whether the same call may succeed later.
func temporary(err error) bool {
	if answer, ok := errors.AsType[*apiError](err); ok {
		return answer.status >= http.StatusInternalServerError
	}
	_, limited := errors.AsType[*forge.RateLimitError](err)
	_, unreached := errors.AsType[*url.Error](err)
	return limited || unreached
}
