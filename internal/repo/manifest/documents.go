package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/syncmend/syncmend/internal/text"
)

// Document is one YAML document or JSON value that isn't empty.
type Document struct {
	// Value has the types that encoding/json decodes to, but for whole numbers too large for a float64.
	Value any
	// Line is the document's first line that is neither blank nor a comment.
	Line       int
	Duplicates []*Error
}

// Documents decodes a file by the rules of YAML 1.1. An error is an *Error about the first document that
// couldn't be read, and comes with all those that could.
func Documents(file string, data []byte) ([]Document, error) {
	text := decode(data)
	if documents, ok := jsonStream(text); ok {
		return documents, nil
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n') // Kubernetes' reader ends every line, which shows in a last block scalar
	}
	var documents []Document
	var first error
	for _, part := range Split(text) {
		document, err := part.decode(file)
		if err != nil && first == nil {
			first = err
		}
		if err == nil && document.Value != nil {
			documents = append(documents, document)
		}
	}
	return documents, first
}

// decode returns a file as UTF-8. YAML also ends a line at a lone CR, so a file with no other ending gets LF instead.
func decode(data []byte) []byte {
	decoded := text.Decode(data)
	if bytes.ContainsRune(decoded, '\n') {
		return decoded
	}
	return bytes.ReplaceAll(decoded, []byte("\r"), []byte("\n"))
}

// jsonStream reads JSON values that follow each other. JSON may be indented with tabs, which YAML refuses.
func jsonStream(text []byte) ([]Document, bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil, false
	}
	var documents []Document
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	line, counted := 1, 0
	for {
		rest := text[decoder.InputOffset():]
		start := len(text) - len(bytes.TrimLeft(rest, " \t\r\n"))
		line += bytes.Count(text[counted:start], []byte("\n"))
		counted = start

		var raw any
		if err := decoder.Decode(&raw); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		value, err := normalize(raw)
		if err != nil {
			return nil, false
		}
		documents = append(documents, Document{Value: value, Line: line})
	}
}

// Part is the text of one document.
type Part struct {
	Text []byte
	// Offset is the number of lines before Text.
	Offset int
}

// Split cuts UTF-8 text at each line that starts with ---, as Kubernetes' YAMLReader does. A separator that has
// more than a comment after it stays in the part that it starts.
func Split(text []byte) []Part {
	var parts []Part
	start, offset := 0, 0
	for at := nextSeparator(text, 0); at >= 0; {
		end := len(text)
		if newline := bytes.IndexByte(text[at:], '\n'); newline >= 0 {
			end = at + newline + 1
		}
		if at > start {
			parts = append(parts, Part{Text: text[start:at], Offset: offset})
		}
		next := at
		if isBlank(text[at+len("---") : end]) {
			next = end
		}
		offset += bytes.Count(text[start:next], []byte("\n"))
		start = next
		at = nextSeparator(text, end)
	}
	if start < len(text) {
		parts = append(parts, Part{Text: text[start:], Offset: offset})
	}
	return parts
}

// nextSeparator searches from the start of a line.
func nextSeparator(text []byte, from int) int {
	if bytes.HasPrefix(text[from:], []byte("---")) {
		return from
	}
	if found := bytes.Index(text[from:], []byte("\n---")); found >= 0 {
		return from + found + 1
	}
	return -1
}

func isBlank(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '#'
}

// FirstLine is the file's line at which the part's content starts, or 0 if it has none.
func (p Part) FirstLine() int {
	number := p.Offset
	for line := range bytes.Lines(p.Text) {
		number++
		if !isBlank(line) && line[0] != '%' && string(bytes.TrimSpace(line)) != "..." {
			return number
		}
	}
	return 0
}
