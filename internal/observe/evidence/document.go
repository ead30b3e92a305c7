package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/syncmend/syncmend/internal/model"
)

var (
	// preamble is the command that printed a document, or a comment on it.
	preamble  = lazy(`\A(?:\s*(?:(?:\S*[$%#>❯] )?(?:kubectl|argocd|oc|k|cat) |//|#).*\n)+`)
	jsonStart = lazy(`\A\s*(?:\{\s*["}]|\[\s*[{\]])`)
	yamlKey   = lazy(`(?m)^[ -]*"?(?:kind|app|application|items|status|` +
		`operationState|conditions|alerts|client_payload|metadata)"?:`)
	yamlResource = lazy(`\A(?:\s*(?:#.*|---)\n)*\s*apiVersion: `)
	yamlLine     = lazy(`line (\d+): (.*)`)
	tabIndent    = lazy(`(?m)^\t+`)
	noValue      = lazy(`(":\s*)<no value>(\s*[,}])`)
)

// fromDocument reads text as JSON or YAML. malformed is set only when the text is plainly meant to be one of them.
func fromDocument(text string, depth int) (all []model.Evidence, known bool, malformed error) {
	values, malformed := decodeDocuments(text)
	if all, known = fromValues(values, depth); known {
		return all, true, nil
	}
	return nil, false, malformed
}

func decodeDocuments(text string) (values []any, err error) {
	if skipped := preamble().FindString(text); skipped != "" {
		text = strings.Repeat("\n", strings.Count(skipped, "\n")) + text[len(skipped):]
	}
	switch {
	case jsonStart().MatchString(text):
		if values, err = decodeJSON([]byte(text)); err != nil {
			// YAML forgives what people do to JSON by hand, such as a trailing comma.
			if values, _ = decodeYAML(text); values == nil {
				return nil, err
			}
			err = nil
		}
	case yamlKey().MatchString(text[:min(len(text), 64<<10)]):
		if values, err = decodeYAML(text); !yamlResource().MatchString(text) {
			err = nil
		}
	}
	return values, err
}

func fromValues(values []any, depth int) (all []model.Evidence, known bool) {
	alerts, known := fromValue(values, depth)
	if !known || values == nil {
		return nil, false
	}
	for _, alert := range alerts {
		all = append(all, alert.Evidence)
	}
	return combine(all), true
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
