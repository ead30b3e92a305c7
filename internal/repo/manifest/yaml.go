package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
	yaml3 "go.yaml.in/yaml/v3"
)

func (p Part) decode(file string) (Document, error) {
	document := Document{Line: p.FirstLine()}
	if document.Line == 0 {
		return document, nil
	}
	if bytes.HasPrefix(p.Text, []byte("---")) {
		return document, errorAt(file, p.Offset+1, "invalid YAML: only a comment may follow the --- that separates documents")
	}
	if err := p.checkSize(); err != nil {
		return document, errorAt(file, document.Line, err.Error())
	}
	var raw any
	err := yaml2.UnmarshalStrict(p.Text, &raw)
	if _, repeatsKey := errors.AsType[*yaml2.TypeError](err); repeatsKey {
		document.Duplicates = p.duplicates(file)
		raw = nil
		err = yaml2.Unmarshal(p.Text, &raw)
	}
	if err != nil {
		return document, p.syntaxError(file, err)
	}
	if document.Value, err = normalize(raw); err != nil {
		return document, errorAt(file, document.Line, err.Error())
	}
	return document, nil
}

// MaxNodes is about how many values one document may have. The parser needs some 200 bytes for each.
const MaxNodes = 2_000_000

// checkSize refuses a document that would take too much memory to parse. It counts the characters that start a value.
func (p Part) checkSize() error {
	nodes := 0
	if len(p.Text) > MaxNodes {
		for _, start := range []string{",", ":", "- ", "-\n", "-\r", "[", "? ", "?\n"} {
			nodes += bytes.Count(p.Text, []byte(start))
		}
	}
	if nodes > MaxNodes {
		return fmt.Errorf("the document has more values than the limit of %d", MaxNodes)
	}
	return nil
}

var (
	linePrefix  = regexp.MustCompile(`^line (\d+): `)
	quotedValue = regexp.MustCompile("(?s) `.*`")
	tabIndent   = regexp.MustCompile(`^ *\t\s*[^\s#]`)
)

func (p Part) syntaxError(file string, err error) *Error {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), p.FirstLine()
	if match := linePrefix.FindStringSubmatch(cause); match != nil {
		number, _ := strconv.Atoi(match[1])
		cause, line = cause[len(match[0]):], p.Offset+number
		if isParserProblem(cause) {
			line++
		}
	}
	switch {
	case strings.Contains(cause, "exceeded max depth"):
		return errorAt(file, line, errTooDeep.Error())
	case strings.Contains(cause, "excessive aliasing"):
		return errorAt(file, line, "aliases expand past the limit on alias expansion")
	case strings.HasPrefix(cause, "unknown anchor '"):
		// The anchor's name may be a password that lacks its quotes.
		name := strings.TrimSuffix(strings.TrimPrefix(cause, "unknown anchor '"), "' referenced")
		before, _, _ := bytes.Cut(p.Text, []byte("*"+name))
		cause, line = "unknown anchor; a value that starts with * needs quotes", p.Offset+bytes.Count(before, []byte("\n"))+1
	case strings.HasPrefix(cause, "invalid map key"):
		cause = "a mapping is used as a key, as happens with an unquoted {{ }}"
	case bytes.IndexByte(p.Text, 0) >= 0:
		cause = "it holds NUL bytes, as UTF-16 with no byte order mark does"
	}
	if tabbed := p.tabbedLine(line); tabbed > 0 {
		return errorAt(file, tabbed, "invalid YAML: the line is indented with a tab")
	}
	last := p.Offset + bytes.Count(bytes.TrimRight(p.Text, "\r\n"), []byte("\n")) + 1
	return errorAt(file, min(line, last), "invalid YAML: "+quotedValue.ReplaceAllString(cause, " a value"))
}

// isParserProblem tells the errors whose lines the library counts from 0.
func isParserProblem(cause string) bool {
	for _, expected := range []string{"key", "'-' indicator", "node content", "',' or", "<document start>"} {
		if strings.HasPrefix(cause, "did not find expected "+expected) {
			return true
		}
	}
	return false
}

// tabbedLine returns the given line or the next if a tab indents it, else 0.
func (p Part) tabbedLine(near int) int {
	number := p.Offset
	for line := range bytes.Lines(p.Text) {
		if number++; (number == near || number == near+1) && tabIndent.Match(line) {
			return number
		}
	}
	return 0
}

// duplicates needs the syntax tree, because strict decoding also objects to a key that overrides a merged one.
func (p Part) duplicates(file string) []*Error {
	var root yaml3.Node
	if yaml3.Unmarshal(p.Text, &root) != nil {
		return nil
	}
	var found []*Error
	var visit func(*yaml3.Node)
	visit = func(node *yaml3.Node) {
		seen := map[string]bool{}
		for i, child := range node.Content {
			if node.Kind == yaml3.MappingNode && i%2 == 0 && child.Kind == yaml3.ScalarNode && child.Value != "<<" {
				if seen[child.Value] {
					cause := fmt.Sprintf("duplicate key %q; the last one counts", child.Value)
					found = append(found, errorAt(file, p.Offset+child.Line, cause))
				}
				seen[child.Value] = true
			}
			visit(child)
		}
	}
	visit(&root)
	return found
}
