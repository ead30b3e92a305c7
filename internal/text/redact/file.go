package redact

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"
)

// File tells which lines of a YAML or JSON file, or of a template of one, may hold a credential.
// Lines count from 0 and end at a line feed. A document is parsed when one of its lines is first asked for.
type File struct {
	data []byte
	// parsable is data as the parser gets it. Offsets are the same in both.
	parsable []byte
	// lineStarts ends with the length of data.
	lineStarts []int
	// unread are the documents that have not been parsed yet.
	unread []span
	// credentials are the byte ranges to mask, by line.
	credentials map[int][]span
	// doubtful lines are left out where that costs nothing, and are never masked.
	doubtful map[int]bool
	known    Known
}

// span is a range of bytes.
type span struct{ start, end int }

// NewFile takes the content of a file in UTF-8. It needn't be valid YAML.
func NewFile(data []byte) *File {
	f := &File{
		data:        data,
		parsable:    parsableCopy(data),
		lineStarts:  []int{0},
		credentials: map[int][]span{},
		doubtful:    map[int]bool{},
	}
	offset := 0
	for line := range bytes.Lines(data) {
		offset += len(line)
		f.lineStarts = append(f.lineStarts, offset)
	}
	f.unread = f.documentsIn(span{0, len(data)}, 0)
	return f
}

// MayHoldCredential reports whether a line should be left out of a report. That is so for each line that
// [File.Masked] changes, and for a value that could be anything, such as that of an environment variable.
func (f *File) MayHoldCredential(line int) bool {
	return f.Masked(line) != string(f.line(line)) || f.doubtful[line]
}

// Masked returns a line, with its line end, in which [Mask] stands for each credential.
func (f *File) Masked(line int) string {
	for i, document := range f.unread {
		if document.start < f.lineStarts[line+1] && f.lineStarts[line] < document.end {
			f.unread = slices.Delete(f.unread, i, i+1)
			f.readDocument(document, manifestText, ordinary)
			break
		}
	}
	return maskFileLine(f.withoutCredentials(line))
}

func (f *File) withoutCredentials(line int) string {
	spans := slices.Clone(f.credentials[line])
	for _, found := range f.known.spansIn(f.line(line)) {
		spans = append(spans, span{f.lineStarts[line] + found.start, f.lineStarts[line] + found.end})
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := f.lineStarts[line]
	for _, credential := range spans {
		if credential.start >= done {
			out.Write(f.data[done:credential.start])
			out.WriteString(Mask)
		}
		done = max(done, credential.end)
	}
	out.Write(f.data[done:f.lineStarts[line+1]])
	return out.String()
}

func (f *File) line(index int) []byte { return f.data[f.lineStarts[index]:f.lineStarts[index+1]] }

func (f *File) lineAt(offset int) int { return sort.SearchInts(f.lineStarts, offset+1) - 1 }

// linesIn cuts a range at its line ends.
func (f *File) linesIn(s span) []span {
	var lines []span
	for start := s.start; start < s.end; {
		end := min(f.lineStarts[f.lineAt(start)+1], s.end)
		lines = append(lines, span{start, end})
		start = end
	}
	return lines
}

// mask records a range as a credential. Its indentation stays, and so do lines that spell out no value.
func (f *File) mask(s span) {
	for _, part := range f.linesIn(s) {
		text := f.data[part.start:part.end]
		if !spellsOutValue(text) {
			continue
		}
		start := part.end - len(bytes.TrimLeft(text, " \t"))
		end := part.start + len(bytes.TrimRight(text, " \t\r\n"))
		line := f.lineAt(start)
		f.credentials[line] = append(f.credentials[line], span{start, end})
	}
}

func (f *File) doubt(s span) {
	for _, part := range f.linesIn(s) {
		if spellsOutValue(f.data[part.start:part.end]) {
			f.doubtful[f.lineAt(part.start)] = true
		}
	}
}

// maskPastedYAML masks the credentials of the YAML that stands in a text, among prose or alone.
func maskPastedYAML(text string) string {
	f := NewFile([]byte(text))
	for _, document := range f.unread {
		f.readDocument(document, proseText, ordinary)
	}
	var out strings.Builder
	for line := range len(f.lineStarts) - 1 {
		out.WriteString(f.withoutCredentials(line))
	}
	return out.String()
}
