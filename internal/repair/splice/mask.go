package splice

import (
	"bytes"
	"cmp"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

type role int

const (
	prints role = iota
	silent      // a comment or an assignment
	opens
	branches
	closes
)

// action is one {{ }} of a template.
type action struct {
	start, end int
	role       role
	body       string
	// block is the conditional or loop that the action opens, continues or closes.
	block *block
	// after is the scope of the text that follows.
	after *scope
}

// block runs from an if, with, range or define to its end.
type block struct {
	start, end int
	isLoop     bool
}

// scope is one branch of a block. nil is the top level.
type scope struct {
	outer *scope
	block *block
}

func (s *scope) within(outer *scope) bool {
	for ; s != outer; s = s.outer {
		if s == nil {
			return false
		}
	}
	return true
}

var (
	actionPattern = regexp.MustCompile("(?s)\\{\\{-?\\s*" +
		"(/\\*.*?\\*/|(?:\"(?:[^\"\\\\\n]|\\\\.)*\"|`[^`]*`|.)*?)\\s*-?\\}\\}")
	keyword    = regexp.MustCompile(`^(?:(if|with|range|define|block|else|end)\b|(/\*|\$\w+\s*:?=))`)
	indentCall = regexp.MustCompile(`\bn?indent\s+(\d+)`)
)

func scanActions(data []byte) []action {
	var actions []action
	var current *scope
	for _, match := range actionPattern.FindAllSubmatchIndex(data, -1) {
		a := action{start: match[0], end: match[1], body: string(data[match[2]:match[3]])}
		switch word := keyword.FindStringSubmatch(a.body); {
		case word == nil:
		case word[2] != "", current == nil && (word[1] == "else" || word[1] == "end"):
			a.role = silent
		case word[1] == "else":
			a.role = branches
			a.block = current.block
			current = &scope{current.outer, current.block}
		case word[1] == "end":
			a.role = closes
			a.block = current.block
			current = current.outer
			a.block.end = a.end
		default:
			a.role = opens
			a.block = &block{start: a.start, end: len(data), isLoop: word[1] == "range"}
			current = &scope{current, a.block}
		}
		a.after = current
		actions = append(actions, a)
	}
	return actions
}

// indent is the indentation that the action gives to what it prints, if it says.
func (a action) indent() (int, bool) {
	calls := indentCall.FindAllStringSubmatch(a.body, -1)
	if calls == nil {
		return 0, false
	}
	n, err := strconv.Atoi(calls[len(calls)-1][1])
	return n, err == nil && n < maxIndent
}

const maxIndent = 200

// mask turns a template into YAML of the same length. An action that is part of a scalar becomes letters; one
// that steers, or prints whole lines, becomes spaces. Each define starts a document.
func (f *file) mask() []byte {
	masked := bytes.Clone(f.data)
	for _, a := range f.actions {
		blank(masked[a.start:a.end])
	}
	var inScalar []action
	for _, a := range f.actions {
		if f.isPartOfScalar(masked, a) {
			inScalar = append(inScalar, a)
		}
	}
	for _, a := range inScalar {
		for i := a.start; i < min(a.end, f.lineEnd(a.start)); i++ {
			masked[i] = 'x'
		}
	}
	for _, a := range f.actions {
		if strings.HasPrefix(a.body, "define ") && f.column(a.start) == 0 {
			copy(masked[a.start:], "--- ")
		}
	}
	return masked
}

var blockHeader = regexp.MustCompile(`^([\s-]*)\S.*:\s+[|>][+-]?\s*(?:#.*)?$`)

// markBlockStrings puts a mark on the lines of actions in each block string. Left blank, one at its start would
// count as indentation, and one at its end would fall outside it.
func (f *file) markBlockStrings() {
	for line := 0; line < len(f.data); line = f.nextLine(line) {
		header := blockHeader.FindStringSubmatch(f.maskedLine(line))
		if header == nil {
			continue
		}
		body, indent := f.blockStringAfter(line, len(header[1]))
		leading := true
		for _, line = range body {
			text := f.maskedLine(line)
			written := string(f.data[line:f.lineEnd(line)])
			isIndentedAction := indentOf(written) >= indent && hasContent(written)
			if strings.TrimSpace(text) != "" {
				leading = false
			} else if indent > 0 && len(text) > indent && (leading || isIndentedAction) {
				f.masked[line+indent] = '#'
				leading = false
			}
		}
	}
}

// blockStringAfter returns the starts of the lines that may belong to a block string, and its indentation or 0.
func (f *file) blockStringAfter(header, keyIndent int) (body []int, indent int) {
	printed := 0
	for line := f.nextLine(header); line < len(f.data); line = f.nextLine(line) {
		if text := f.maskedLine(line); strings.TrimSpace(text) != "" {
			if indentOf(text) <= keyIndent {
				break
			}
			indent = cmp.Or(indent, indentOf(text))
		} else if n, _ := f.printedIndent(line); n > keyIndent {
			printed = cmp.Or(printed, n)
		}
		body = append(body, line)
	}
	return body, cmp.Or(indent, printed)
}

func (f *file) isPartOfScalar(blanked []byte, a action) bool {
	before := bytes.TrimSpace(blanked[f.lineStart(a.start):a.start])
	if a.block != nil {
		return len(before) > 0 && a.block.start >= f.lineStart(a.start) && a.block.end <= f.lineEnd(a.start)
	}
	_, printsLines := a.indent()
	return a.role == prints && !printsLines && len(before)+len(bytes.TrimSpace(blanked[a.start:f.lineEnd(a.start)])) > 0
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' && b != '\r' {
			text[i] = ' '
		}
	}
}

// actionsIn returns the actions that start in a range.
func (f *file) actionsIn(start, end int) []action {
	first := sort.Search(len(f.actions), func(i int) bool { return f.actions[i].start >= start })
	last := sort.Search(len(f.actions), func(i int) bool { return f.actions[i].start >= end })
	return f.actions[first:max(first, last)]
}

func (f *file) scopeAt(offset int) *scope {
	if before := f.actionsIn(0, offset); len(before) > 0 {
		return before[len(before)-1].after
	}
	return nil
}

// hideUnparsable blanks the smallest parts of a masked range that keep it from parsing, as when the branches of a
// conditional give one key a list and a map. The rest can then still be edited.
func (f *file) hideUnparsable(from, to int) {
	for start := from; start < to; {
		end := f.endOfEntry(start, to)
		fails := func() bool { _, err := parse(f.masked[start:end]); return err != nil }
		body := min(f.nextLine(start), end)
		if fails() {
			f.hideUnparsable(body, end)
			if fails() {
				blank(f.masked[body:end])
			}
			if fails() {
				blank(f.masked[start:end])
			}
		}
		start = end
	}
}

// endOfEntry returns the start of the next line that isn't indented under the one at start.
func (f *file) endOfEntry(start, to int) int {
	first, end := f.maskedLine(start), f.nextLine(start)
	if !hasContent(first) {
		return min(end, to)
	}
	isItem := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "- ") }
	for ; end < to; end = f.nextLine(end) {
		line := f.maskedLine(end)
		isSibling := indentOf(line) == indentOf(first) && (isItem(first) || !isItem(line))
		if hasContent(line) && (indentOf(line) < indentOf(first) || isSibling) {
			break
		}
	}
	return min(end, to)
}

func hasContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}
