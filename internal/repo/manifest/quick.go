package manifest

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The YAML library took a third of a scan's time. Nearly all manifests use a small part of YAML, which is read here
// several times faster. At anything else, and at any error, this reader gives up and the library decides: anchors,
// tags, tabs, repeated keys, keys that are no strings, and brackets that span lines. FuzzDecodeQuickly compares them.

// These keep a document far from our own limits and from the library's.
const (
	maxQuickSize  = 1 << 20
	maxQuickDepth = 100
	maxQuickKey   = 1000
)

// endOfText is the column of the token after the last.
const endOfText = -1

// DecodeQuickly reads one document that is a mapping, or reports that it takes the library. Every number is a float64.
func DecodeQuickly(text []byte) (fields map[string]any, ok bool) {
	if len(text) > maxQuickSize {
		return nil, false
	}
	r := quickReader{text: string(text)}
	if !isOrdinaryText(r.text) {
		return nil, false
	}
	r.skipToToken()
	fields, ok = r.node(endOfText).(map[string]any)
	if !ok || r.failed || r.column() != endOfText {
		return nil, false
	}
	return fields, true
}

// isOrdinaryText is false for a mark between documents, and for a character that YAML refuses or takes for white space.
func isOrdinaryText(text string) bool {
	for _, char := range text {
		if (' ' <= char && char <= '~') || char == '\n' {
			continue
		}
		if char == utf8.RuneError || !unicode.IsGraphic(char) {
			return false
		}
	}
	for _, mark := range []string{"\n---", "\n..."} {
		if strings.HasPrefix(text, mark[1:]) || strings.Contains(text, mark) {
			return false
		}
	}
	return true
}

// quickReader's methods start at a token. Those that read a block end at the first token of a later line.
type quickReader struct {
	text          string
	at, lineStart int
	depth         int
	failed        bool
}

// fail moves to the end of the text, which ends every loop.
func (r *quickReader) fail() {
	r.failed = true
	r.at = len(r.text)
}

// peek returns a line break past the end of the text.
func (r *quickReader) peek(ahead int) byte {
	if r.at+ahead >= len(r.text) {
		return '\n'
	}
	return r.text[r.at+ahead]
}

// isAt reports whether an indicator comes next, as opposed to a word that starts with it.
func (r *quickReader) isAt(indicator byte) bool {
	return r.peek(0) == indicator && (r.peek(1) == ' ' || r.peek(1) == '\n')
}

func (r *quickReader) column() int {
	if r.at == len(r.text) {
		return endOfText
	}
	return r.at - r.lineStart
}

func (r *quickReader) restOfLine() string {
	line, _, _ := strings.Cut(r.text[r.at:], "\n")
	return line
}

func (r *quickReader) skipSpaces() {
	for r.peek(0) == ' ' {
		r.at++
	}
}

// skipWhiteSpace returns the number of line breaks that it passed.
func (r *quickReader) skipWhiteSpace() (breaks int) {
	for r.skipSpaces(); r.at < len(r.text) && r.text[r.at] == '\n'; r.skipSpaces() {
		r.at++
		r.lineStart = r.at
		breaks++
	}
	return breaks
}

// skipToToken passes over comments too, and reports whether the line has ended.
func (r *quickReader) skipToToken() (lineEnded bool) {
	line := r.lineStart
	for r.skipWhiteSpace(); r.peek(0) == '#'; r.skipWhiteSpace() {
		r.at += len(r.restOfLine())
	}
	return r.lineStart != line || r.at == len(r.text)
}

// descend must be paired with ascend.
func (r *quickReader) descend() {
	if r.depth++; r.depth > maxQuickDepth {
		r.fail()
	}
}

func (r *quickReader) ascend() { r.depth-- }

// node reads whatever is nested in the mapping or the list whose column is parent.
func (r *quickReader) node(parent int) any {
	r.descend()
	defer r.ascend()
	if r.isAt('-') {
		return r.list()
	}
	probe := *r
	if probe.key(inBlock); !probe.failed {
		return r.mapping()
	}
	return r.leaf(parent)
}

func (r *quickReader) mapping() map[string]any {
	fields, column := map[string]any{}, r.column()
	for !r.failed && r.column() == column {
		key := r.key(inBlock)
		var value any
		switch lineEnded := r.skipToToken(); {
		case !lineEnded:
			value = r.leaf(column)
		case r.column() > column:
			value = r.node(column)
		case r.column() == column && r.isAt('-'):
			value = r.list()
		}
		r.add(fields, key, value)
	}
	if r.column() > column {
		r.fail()
	}
	return fields
}

func (r *quickReader) add(fields map[string]any, key string, value any) {
	count := len(fields)
	if fields[key] = value; len(fields) == count {
		r.fail()
	}
}

func (r *quickReader) list() []any {
	items, column := []any{}, r.column()
	for r.column() == column && r.isAt('-') {
		r.at++
		var item any
		if r.skipToToken(); r.column() > column {
			item = r.node(column)
		}
		items = append(items, item)
	}
	if r.column() > column {
		r.fail()
	}
	return items
}

// key reads the colon too.
func (r *quickReader) key(stops *byteSet) string {
	start, line := r.at, r.lineStart
	var key string
	isString, isQuoted := true, r.peek(0) == '"' || r.peek(0) == '\''
	if isQuoted {
		key = r.quoted()
		r.skipSpaces()
	} else {
		key = r.plainStart(stops)
		isString = isSurelyString(key)
	}
	isAsInJSON := isQuoted && stops == inBrackets && r.peek(0) == ':'
	isShort := r.lineStart == line && r.at-start < maxQuickKey
	if !isString || !isShort || key == "<<" || (!r.isAt(':') && !isAsInJSON) {
		r.fail()
		return ""
	}
	r.at++
	return key
}

// leaf reads a value that is no block mapping and no block list.
func (r *quickReader) leaf(parent int) any {
	var value any
	switch line := r.lineStart; r.peek(0) {
	case '|', '>':
		return r.blockScalar(parent)
	case '"', '\'':
		value = r.quoted()
	case '[', '{':
		if value = r.bracketed(); r.lineStart != line {
			r.fail()
		}
	default:
		value = r.resolve(r.plain(parent))
	}
	if lineEnded := r.skipToToken(); !lineEnded {
		r.fail()
	}
	return value
}

// bracketed reads a value in YAML's flow style.
func (r *quickReader) bracketed() any {
	r.descend()
	defer r.ascend()
	switch r.skipSpaces(); r.peek(0) {
	case '"', '\'':
		return r.quoted()
	case '[':
		items := []any{}
		r.eachUntil(']', func() { items = append(items, r.bracketed()) })
		return items
	case '{':
		fields := map[string]any{}
		r.eachUntil('}', func() {
			key := r.key(inBrackets)
			r.add(fields, key, r.bracketed())
		})
		return fields
	}
	return r.resolve(r.plainStart(inBrackets))
}

func (r *quickReader) eachUntil(closing byte, readItem func()) {
	r.at++
	for r.skipSpaces(); r.peek(0) != closing; r.skipSpaces() {
		readItem()
		if r.skipSpaces(); r.peek(0) == ',' {
			r.at++
		} else if r.peek(0) != closing {
			r.fail()
			return
		}
	}
	r.at++
}
