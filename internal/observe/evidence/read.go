package evidence

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// The size limits: of any evidence, of YAML, which takes far more memory than JSON, and of other text.
const (
	MaxSize     = 32 << 20
	MaxYAMLSize = 8 << 20
	MaxTextSize = 1 << 20
)

// The reasons for which input is no evidence.
var (
	ErrEmpty  = errors.New("the evidence is empty")
	ErrBinary = errors.New("the evidence is a binary file; " +
		"give text, such as the output of `argocd app get APP -o json`")
	ErrTooLarge = fmt.Errorf("the evidence is larger than the limit of "+
		"%d MiB for JSON, %d MiB for YAML and %d MiB for other text", MaxSize>>20, MaxYAMLSize>>20, MaxTextSize>>20)
	ErrNoApp = errors.New("the evidence tells of no application")
)

// MalformedError is JSON or YAML that doesn't parse.
type MalformedError struct {
	Format string
	Line   int
	Cause  string
}

func (e *MalformedError) Error() string {
	return fmt.Sprintf("the evidence is not valid %s: line %d: %s", e.Format, e.Line, e.Cause)
}

// Read is ReadAll for a caller that needs an app. It gives at least one entry or an error.
func Read(r io.Reader) ([]model.Evidence, error) {
	found, err := ReadAll(r)
	apps := withEvents(found.Apps, found.Snapshot)
	if err == nil && len(apps) == 0 {
		return nil, ErrNoApp
	}
	return apps, err
}

// ReadAll reads evidence of any shape. It gives apps, a snapshot or both, or else an error. [Together] then adds
// what the events say of the apps.
func ReadAll(r io.Reader) (Observed, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return Observed{}, fmt.Errorf("read the evidence: %w", err)
	}
	text, err := decodeText(data)
	if err != nil {
		return Observed{}, err
	}
	documents, malformed := decodeDocuments(withoutFence(text))
	snapshot, err := snapshotIn(documents)
	if err != nil {
		return Observed{}, err
	}
	if snapshot != nil && !snapshot.TakenAt.IsZero() {
		return FromSnapshot(snapshot), nil
	}
	if snapshot != nil {
		apps, _ := fromValues(withoutPlainObjects(documents, nil), 0)
		return Observed{Apps: apps, Snapshot: snapshot}, nil
	}
	all, known := fromValues(documents, 0)
	if !known {
		if len(text) > MaxTextSize {
			return Observed{}, cmp.Or(malformed, ErrTooLarge)
		}
		loose := fromLooseText(text)
		if loose.Snapshot != nil {
			return loose, nil
		}
		all = loose.Apps
		// A document that is cut off or badly quoted still counts, if an error can be read in it.
		if malformed != nil && !slices.ContainsFunc(all, func(e model.Evidence) bool { return e.Symptoms != nil }) {
			return Observed{}, malformed
		}
	}
	if len(all) == 0 {
		return Observed{}, ErrNoApp
	}
	return Observed{Apps: all}, nil
}

// fromLooseText reads text that is no document of a known shape.
func fromLooseText(text string) Observed {
	if values, err := decodeJSON([]byte(text)); err == nil {
		text = strings.Join(proseIn(values, 0), "\n")
	}
	first, rest, _ := strings.Cut(text, "\n")
	if alertTitle().MatchString(first) {
		return observeIssue(first, rest, 0)
	}
	return observeIssue("", text, 0)
}

// decodeText turns a file as people save it into UTF-8 with LF line ends.
func decodeText(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", ErrTooLarge
	}
	data = bytes.TrimRight(text.Decode(data), "\x00\x1a")
	if isBinary(data) {
		return "", ErrBinary
	}
	content := strings.TrimRight(strings.TrimLeft(redact.Printable(string(data)), "\n"), " \t\n")
	if content == "" {
		return "", ErrEmpty
	}
	return content + "\n", nil
}

func isBinary(data []byte) bool {
	sample := data[:min(len(data), 8<<10)]
	odd := 0
	for _, r := range string(sample) {
		if r == utf8.RuneError || r < '\a' {
			odd++
		}
	}
	return odd*10 > len(sample) || bytes.IndexByte(data, 0) >= 0
}
