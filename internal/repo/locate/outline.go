package locate

import (
	"strings"

	"github.com/syncmend/syncmend/internal/text"
)

// outline is a file as lines of keys and values.
type outline struct {
	name  string
	lines []line
	// kinds are the indexes of the lines whose key is kind.
	kinds []int
}

type line struct {
	// text is empty for a blank line or a comment.
	text string
	// indent is the column of the key, after any dashes.
	indent     int
	key, value string
	item       bool // starts a list item
	separator  bool // starts or ends a document
}

// structural reports whether the line's indentation means something. That of a template action doesn't.
func (l line) structural() bool {
	return l.text != "" && (l.key != "" || !strings.HasPrefix(l.text, "{{"))
}

func readOutline(name string, data []byte) *outline {
	o := &outline{name: name}
	inComment := false
	for raw := range strings.Lines(string(text.Decode(data))) {
		parsed := readLine(strings.TrimRight(raw, " \t\r\n"))
		inComment = inComment || strings.HasPrefix(strings.TrimLeft(parsed.text, "{- "), "/*")
		if inComment {
			inComment, parsed = !strings.Contains(raw, "*/"), line{}
		}
		if parsed.key == "kind" {
			o.kinds = append(o.kinds, len(o.lines))
		}
		o.lines = append(o.lines, parsed)
	}
	return o
}

func readLine(raw string) line {
	if strings.HasPrefix(raw, "---") || raw == "..." {
		return line{separator: true}
	}
	l := line{text: strings.TrimLeft(raw, " \t")}
	if l.text == "" || l.text[0] == '#' {
		return line{}
	}
	for strings.HasPrefix(l.text, "- ") {
		l.item = true
		l.text = strings.TrimLeft(l.text[2:], " ")
	}
	l.indent = len(raw) - len(l.text)
	key, value, isPair := strings.Cut(l.text, ": ")
	if !isPair {
		key, isPair = strings.CutSuffix(l.text, ":")
	}
	if !isPair || strings.HasPrefix(key, "{{") {
		key, value = "", l.text
	}
	value, _, _ = strings.Cut(value, " #")
	l.key = unquote(key)
	l.value = unquote(strings.TrimSuffix(value, ","))
	return l
}

func unquote(text string) string { return strings.Trim(text, `"' `) }

func (o *outline) whole() span { return span{o, 0, len(o.lines)} }

// nextEntry returns the first line from index on that has content, or index if there is none.
func (o *outline) nextEntry(index int) int {
	for i := index; i < len(o.lines); i++ {
		if o.lines[i].structural() {
			return i
		}
	}
	return index
}

// mapAround returns the lines of the map that has a key on this line.
func (o *outline) mapAround(index int) span {
	indent, start := o.lines[index].indent, index
	for i := index - 1; i >= 0 && !o.lines[start].item; i-- {
		l := o.lines[i]
		isParent := l.structural() && l.indent < indent
		if l.separator || isParent {
			break
		}
		if l.key != "" && l.indent == indent {
			if l.key == o.lines[index].key {
				break // another branch of a template's conditional
			}
			start = i
		}
	}
	end := index + 1
	for ; end < len(o.lines); end++ {
		l := o.lines[end]
		isNextItem := l.indent == indent && l.item
		leavesMap := l.structural() && (l.indent < indent || isNextItem)
		if l.separator || leavesMap {
			break
		}
	}
	return span{o, start, end}
}

// mapFrom is mapAround without the lines before index.
func (o *outline) mapFrom(index int) span { return span{o, index, o.mapAround(index).end} }

// child returns the lines of the first entry of the span's map that has this key.
func (s span) child(key string) (span, bool) {
	lines := s.file.lines
	for i := s.start; i < s.end; i++ {
		if lines[i].key != key || lines[i].indent != lines[s.start].indent {
			continue
		}
		end := i + 1
		for end < s.end && (!lines[end].structural() || lines[end].indent > lines[i].indent) {
			end++
		}
		return span{s.file, i, end}, true
	}
	return span{}, false
}

// field returns the value of a key directly under the span's first line, in block or flow style.
func (s span) field(key string) string {
	lines := s.file.lines
	if _, rest, ok := strings.Cut(lines[s.start].value, key+": "); ok {
		rest, _, _ = strings.Cut(rest, ",")
		return unquote(strings.TrimSuffix(rest, "}"))
	}
	first := s.file.nextEntry(s.start + 1)
	if first >= s.end {
		return ""
	}
	if found, ok := (span{s.file, first, s.end}).child(key); ok {
		return lines[found.start].value
	}
	return ""
}
