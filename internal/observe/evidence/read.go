package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/syncmend/syncmend/internal/model"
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
	ErrEmpty    = errors.New("the evidence is empty")
	ErrBinary   = errors.New("the evidence is a binary file; give text, such as the output of `argocd app get APP -o json`")
	ErrTooLarge = fmt.Errorf("the evidence is larger than the limit of %d MiB for JSON, %d MiB for YAML and %d MiB for other text", MaxSize>>20, MaxYAMLSize>>20, MaxTextSize>>20)
	ErrNoApp    = errors.New("the evidence tells of no application")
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

// Read reads evidence of any shape, and gives at least one entry or an error.
func Read(r io.Reader) ([]model.Evidence, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("read the evidence: %w", err)
	}
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	all, known, malformed := fromDocument(text, 0)
	if !known {
		if len(text) > MaxTextSize {
			return nil, cmp.Or(malformed, ErrTooLarge)
		}
		all = fromLooseText(text)
		// A document that is cut off or badly quoted still counts, if an error can be read in it.
		if malformed != nil && !slices.ContainsFunc(all, func(e model.Evidence) bool { return e.Symptoms != nil }) {
			return nil, malformed
		}
	}
	if len(all) == 0 {
		return nil, ErrNoApp
	}
	return all, nil
}

// fromLooseText reads text that is no document of a known shape.
func fromLooseText(text string) []model.Evidence {
	if values, err := decodeJSON([]byte(text)); err == nil {
		text = strings.Join(proseIn(values, 0), "\n")
	}
	first, rest, _ := strings.Cut(text, "\n")
	if alertTitle().MatchString(first) {
		return fromIssue(first, rest, 0)
	}
	return fromIssue("", text, 0)
}

// decodeText turns a file as people save it into UTF-8 with LF line ends.
func decodeText(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", ErrTooLarge
	}
	if order, ok := utf16Order(data); ok {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
		if err != nil {
			return "", ErrBinary
		}
		data = decoded
	}
	data = bytes.TrimRight(data, "\x00\x1a")
	if isBinary(data) {
		return "", ErrBinary
	}
	text := strings.TrimRight(strings.TrimLeft(redact.Printable(string(data)), "\n"), " \t\n")
	if text == "" {
		return "", ErrEmpty
	}
	return text + "\n", nil
}

// utf16Order recognises UTF-16 by its byte order mark, or by the zero halves of its first two characters.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	zeros := func(a, b int) bool {
		return len(data) >= 4 && data[a] == 0 && data[a+2] == 0 && data[b] != 0 && data[b+2] != 0
	}
	if bytes.HasPrefix(data, []byte{0xfe, 0xff}) || zeros(0, 1) {
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, bytes.HasPrefix(data, []byte{0xff, 0xfe}) || zeros(1, 0)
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

var (
	// preamble is the command that printed a document, or a comment on it.
	preamble     = lazy(`\A(?:\s*(?:(?:\S*[$%#>❯] )?(?:kubectl|argocd|oc|k|cat) |//|#).*\n)+`)
	jsonStart    = lazy(`\A\s*(?:\{\s*["}]|\[\s*[{\]])`)
	yamlKey      = lazy(`(?m)^[ -]*"?(?:kind|app|application|items|status|operationState|conditions|alerts|client_payload|metadata)"?:`)
	yamlResource = lazy(`\A(?:\s*(?:#.*|---)\n)*\s*apiVersion: `)
	yamlLine     = lazy(`line (\d+): (.*)`)
	tabIndent    = lazy(`(?m)^\t+`)
	noValue      = lazy(`(":\s*)<no value>(\s*[,}])`)
)

// fromDocument reads text as JSON or YAML. malformed is set only when the text is plainly meant to be one of them.
func fromDocument(text string, depth int) (all []model.Evidence, known bool, malformed error) {
	if skipped := preamble().FindString(text); skipped != "" {
		text = strings.Repeat("\n", strings.Count(skipped, "\n")) + text[len(skipped):]
	}
	var values []any
	var err error
	switch {
	case jsonStart().MatchString(text):
		if values, err = decodeJSON([]byte(text)); err != nil {
			// YAML forgives what people do to JSON by hand, such as a trailing comma.
			if values, _ = decodeYAML(text); values == nil {
				return nil, false, err
			}
		}
	case yamlKey().MatchString(text[:min(len(text), 64<<10)]):
		if values, err = decodeYAML(text); !yamlResource().MatchString(text) {
			err = nil
		}
	}
	alerts, known := fromValue(values, depth)
	if !known || values == nil {
		return nil, false, err
	}
	for _, alert := range alerts {
		all = append(all, alert.Evidence)
	}
	return combine(all), true, nil
}

// decodeJSON reads one or more JSON values.
func decodeJSON(data []byte) ([]any, error) {
	if bytes.Contains(data, []byte("<no value>")) {
		data = noValue().ReplaceAll(data, []byte("${1}null$2"))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	var values []any
	for {
		var value any
		err := decoder.Decode(&value)
		if err == nil {
			values = append(values, value)
			continue
		}
		if errors.Is(err, io.EOF) && values != nil {
			return values, nil
		}
		end, cause := len(bytes.TrimSpace(data)), "it ends too early"
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			end, cause = min(max(int(syntax.Offset)-1, 0), len(data)), syntax.Error()
		} else if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			cause = word(err.Error())
		}
		return nil, &MalformedError{Format: "JSON", Line: 1 + bytes.Count(data[:end], []byte("\n")), Cause: cause}
	}
}

func decodeYAML(text string) ([]any, error) {
	if len(text) > MaxYAMLSize {
		return nil, ErrTooLarge
	}
	// Chat programs and editors turn indents into tabs.
	if strings.Contains(text, "\n\t") {
		text = tabIndent().ReplaceAllStringFunc(text, func(tabs string) string { return strings.Repeat("  ", len(tabs)) })
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var values []any
	for {
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			malformed := &MalformedError{Format: "YAML", Line: 1, Cause: word(strings.TrimPrefix(err.Error(), "yaml: "))}
			if match := yamlLine().FindStringSubmatch(malformed.Cause); match != nil {
				malformed.Line, _ = strconv.Atoi(match[1])
				malformed.Cause = match[2]
			}
			return nil, malformed
		}
		values = append(values, value)
	}
}
