package splice

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\r' || b == '\n' }

func (f *file) lineOf(offset int) int { return bytes.Count(f.data[:offset], []byte("\n")) + 1 }

func (f *file) lineStart(offset int) int {
	start := bytes.LastIndexByte(f.data[:offset], '\n') + 1
	if start == 0 && offset >= len(byteOrderMark) && bytes.HasPrefix(f.data, []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return start
}

func (f *file) nextLine(offset int) int {
	if length := bytes.IndexByte(f.data[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(f.data)
}

// lineEnd is the offset of the line break that ends the line, or of the end of the file.
func (f *file) lineEnd(offset int) int {
	line := bytes.TrimSuffix(f.data[offset:f.nextLine(offset)], []byte("\n"))
	return offset + len(bytes.TrimSuffix(line, []byte("\r")))
}

// newline is the line break in use at an offset, which in a file with mixed endings is that of the nearest line.
func (f *file) newline(offset int) string {
	if at := bytes.LastIndexByte(f.data[:f.nextLine(offset)], '\n'); at > 0 && f.data[at-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func (f *file) column(offset int) int { return offset - f.lineStart(offset) }

// maskedLine is the line at an offset, without its line break.
func (f *file) maskedLine(offset int) string {
	return string(f.masked[f.lineStart(offset):f.lineEnd(offset)])
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (f *file) startsLine(offset int) bool { return indentOf(f.maskedLine(offset)) == f.column(offset) }

// start is the offset of a node, which begins at its anchor or tag if it has one.
func (d *document) start(node *yaml.Node) int {
	if node.Line < 1 || node.Line > len(d.lines) {
		return d.to
	}
	offset := d.lines[node.Line-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(d.masked[offset:d.to])
		offset += size
	}
	return offset
}

// contentStart is the offset of a node past its anchor and tag.
func (d *document) contentStart(node *yaml.Node) int {
	at := d.start(node)
	if node.Anchor == "" && node.Style&yaml.TaggedStyle == 0 {
		return at
	}
	for at < d.to && (d.masked[at] == '&' || d.masked[at] == '!') {
		for at < d.to && !isSpace(d.masked[at]) {
			at++
		}
		if node.Kind == yaml.ScalarNode && node.Value == "" && node.Style&^yaml.TaggedStyle == 0 {
			break
		}
		at = d.skipFiller(at, "")
	}
	return at
}

// skipFiller passes white space, comments and the given punctuation.
func (d *document) skipFiller(at int, punctuation string) int {
	for at < d.to {
		switch b := d.masked[at]; {
		case b == '#':
			at = d.nextLine(at)
		case isSpace(b) || strings.IndexByte(punctuation, b) >= 0:
			at++
		default:
			return at
		}
	}
	return d.to
}

// end is the offset just past a node's last character. The parser doesn't record it.
func (d *document) end(node *yaml.Node) int {
	start := d.contentStart(node)
	switch {
	case node.Kind == yaml.AliasNode:
		return min(start+1+len(node.Value), d.to)
	case len(node.Content) > 0 && !isFlow(node):
		return d.end(node.Content[len(node.Content)-1])
	case len(node.Content) > 0:
		return min(d.skipFiller(d.end(node.Content[len(node.Content)-1]), ",:")+1, d.to)
	case node.Kind != yaml.ScalarNode:
		return min(d.skipFiller(start+1, "")+1, d.to)
	case node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return d.quotedEnd(start)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return d.blockEnd(start, node.Value)
	default:
		return d.skipVisible(start, node.Value)
	}
}

func (d *document) quotedEnd(start int) int {
	for at := start + 1; at < d.to; at++ {
		switch quote := d.masked[start]; {
		case quote == '"' && d.masked[at] == '\\', quote == '\'' && bytes.HasPrefix(d.masked[at:], []byte("''")):
			at++
		case d.masked[at] == quote:
			return at + 1
		}
	}
	return d.to
}

func (d *document) blockEnd(start int, value string) int {
	end := d.lineEnd(d.skipVisible(d.lineEnd(start), value))
	// A string that keeps its trailing blank lines owns them.
	for range len(value) - len(strings.TrimRight(value, "\n")) - 1 {
		end = d.lineEnd(d.nextLine(end))
	}
	return min(end, d.to)
}

// skipVisible passes the text of an unescaped scalar. Folding changes only its white space, so the rest can be counted.
func (d *document) skipVisible(at int, value string) int {
	for i := range len(value) {
		if isSpace(value[i]) {
			continue
		}
		for at < d.to && isSpace(d.masked[at]) {
			at++
		}
		at++
	}
	return min(at, d.to)
}

// dashOf finds the dash of a block list's item.
func (d *document) dashOf(item *yaml.Node) int {
	return max(bytes.LastIndexByte(d.masked[:d.start(item)], '-'), d.from)
}

// afterComments extends a line end over the comment lines that are indented under what ends there.
func (d *document) afterComments(end, indent int) int {
	for next := d.nextLine(end); next < d.to; next = d.nextLine(end) {
		line := d.maskedLine(next)
		if indentOf(line) <= indent || !strings.HasPrefix(strings.TrimSpace(line), "#") {
			break
		}
		end = d.lineEnd(next)
	}
	return end
}

// beforeComments returns the start of the comment lines that lead up to the line at an offset.
func (d *document) beforeComments(offset int) int {
	start := d.lineStart(offset)
	for start > d.from && strings.HasPrefix(strings.TrimSpace(d.maskedLine(start-1)), "#") {
		start = d.lineStart(start - 1)
	}
	return start
}
