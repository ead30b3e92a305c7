package manifest

import (
	"strconv"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
)

type byteSet [256]bool

func setOf(members string) *byteSet {
	var set byteSet
	for _, member := range []byte(members) {
		set[member] = true
	}
	return &set
}

func (s *byteSet) holdsAll(text string) bool {
	for i := range len(text) {
		if !s[text[i]] {
			return false
		}
	}
	return true
}

var (
	// inBlock and inBrackets hold the characters that may end a plain scalar there.
	inBlock    = setOf("\n:#")
	inBrackets = setOf("\n:#,?[]{}")
	indicators = setOf("\n?:,[]{}#&*!|>'\"%@`")

	digits      = setOf("0123456789")
	numberStart = setOf("0123456789+-.")
	// numberParts covers every base, exponents, .inf and .nan.
	numberParts = setOf("0123456789+-._abcdefinoxABCDEFINOX")
)

// plainStart reads the first line of a scalar without quotes.
func (r *quickReader) plainStart(stops *byteSet) string {
	if indicators[r.peek(0)] || r.isAt('-') {
		r.fail()
	}
	return r.plainLine(stops)
}

func (r *quickReader) plainLine(stops *byteSet) string {
	start := r.at
	for ; r.at < len(r.text); r.at++ {
		char := r.text[r.at]
		if !stops[char] {
			continue
		}
		isInWord := (char == '#' && r.text[r.at-1] != ' ') || (char == ':' && stops == inBlock && !r.isAt(':'))
		if !isInWord {
			break
		}
	}
	return strings.TrimRight(r.text[start:r.at], " ")
}

// plain reads a scalar without quotes, which goes on in each line that is indented further than its parent.
func (r *quickReader) plain(parent int) string {
	first := r.plainStart(inBlock)
	var rest strings.Builder
	for r.peek(0) == '\n' {
		next := *r
		breaks := next.skipWhiteSpace()
		if next.column() <= parent || next.peek(0) == '#' {
			break
		}
		*r = next
		rest.WriteString(folded(breaks))
		rest.WriteString(r.plainLine(inBlock))
	}
	return first + rest.String()
}

// folded is what YAML makes of line breaks in a row.
func folded(breaks int) string {
	if breaks == 1 {
		return " "
	}
	return strings.Repeat("\n", breaks-1)
}

// keyword knows YAML 1.1's words for true, false and null.
func keyword(plain string) (value any, isKeyword bool) {
	switch plain {
	case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	case "", "~", "null", "Null", "NULL":
		return nil, true
	}
	return nil, false
}

func isSurelyString(plain string) bool {
	_, isKeyword := keyword(plain)
	return !isKeyword && (!numberStart[plain[0]] || !numberParts.holdsAll(plain))
}

// resolve gives a scalar without quotes its type. It asks the library about any but the simplest numbers.
func (r *quickReader) resolve(plain string) any {
	if isSurelyString(plain) {
		return plain
	}
	if value, isKeyword := keyword(plain); isKeyword {
		return value
	}
	isOctal := plain[0] == '0' && len(plain) > 1
	if number, err := strconv.ParseInt(plain, 10, 32); err == nil && digits.holdsAll(plain) && !isOctal {
		return float64(number)
	}
	var raw struct{ V any }
	if yaml2.Unmarshal([]byte("v: "+plain), &raw) == nil {
		switch value, _ := normalize(raw.V); value.(type) {
		case string, float64:
			return value
		}
	}
	r.fail()
	return nil
}

func (r *quickReader) quoted() string {
	quote, stops := r.peek(0), "'\n"
	if quote == '"' {
		stops = "\"\n\\"
	}
	var text strings.Builder
	for r.at++; ; {
		length := strings.IndexAny(r.text[r.at:], stops)
		if length < 0 {
			r.fail()
			return ""
		}
		piece := r.text[r.at : r.at+length]
		switch r.at += length; {
		case r.peek(0) == '\n':
			text.WriteString(strings.TrimRight(piece, " "))
			text.WriteString(folded(r.skipWhiteSpace()))
		case r.peek(0) == '\\':
			text.WriteString(piece)
			text.WriteString(r.escape())
		case quote == '\'' && r.peek(1) == '\'':
			text.WriteString(piece + "'")
			r.at += len("''")
		default:
			r.at++
			return text.String() + piece
		}
	}
}

// escape reads a backslash with what follows it.
func (r *quickReader) escape() string {
	rest := r.text[r.at:]
	switch {
	case strings.HasPrefix(rest, "\\\n"):
		r.at++
		return strings.Repeat("\n", r.skipWhiteSpace()-1)
	case strings.HasPrefix(rest, `\ `):
		r.at += len(`\ `)
		return " "
	}
	char, _, tail, err := strconv.UnquoteChar(rest, '"')
	isAsInGo := strings.IndexByte(`"\nrtuU`, r.peek(1)) >= 0
	if err != nil || !isAsInGo {
		r.fail()
		return ""
	}
	r.at = len(r.text) - len(tail)
	return string(char)
}

// blockScalar reads the text under |, |-, > or >-.
func (r *quickReader) blockScalar(parent int) string {
	header := r.restOfLine()
	chomping := strings.TrimRight(header[1:], " ")
	r.at += len(header)
	lines := r.blockLines(parent)
	if len(lines) == 0 || (chomping != "" && chomping != "-") {
		r.fail()
		return ""
	}
	r.skipToToken()
	if header[0] == '>' {
		lines = foldLines(lines)
	}
	if chomping == "" {
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n")
}

// blockLines starts at the end of a block scalar's header. It leaves out indentation and trailing empty lines.
func (r *quickReader) blockLines(parent int) []string {
	first := *r
	first.skipWhiteSpace()
	indent := first.column()
	if indent <= max(parent, 0) {
		return nil
	}
	var lines []string
	filled, margin := 0, strings.Repeat(" ", indent)
	for r.at < len(r.text) {
		r.at++
		r.lineStart = r.at
		line := r.restOfLine()
		content, isIndented := strings.CutPrefix(line, margin)
		switch {
		case !isIndented && !strings.HasPrefix(margin, line):
			return lines[:filled]
		case !isIndented || content == "":
			lines = append(lines, "")
		case r.at < first.lineStart || r.at+len(line) == len(r.text):
			return nil // a leading line of spaces sets another indentation, or the last line has no end
		default:
			lines = append(lines, content)
			filled = len(lines)
		}
		r.at += len(line)
	}
	return lines[:filled]
}

// foldLines joins the lines of each paragraph. Those that are indented further stay as they are.
func foldLines(lines []string) []string {
	isProse := func(line string) bool { return line != "" && line[0] != ' ' }
	var text strings.Builder
	last, breaks := "", 0
	for _, line := range lines {
		if line == "" {
			breaks++
			continue
		}
		if isProse(last) && isProse(line) {
			text.WriteString(folded(breaks))
		} else {
			text.WriteString(strings.Repeat("\n", breaks))
		}
		text.WriteString(line)
		last = line
		breaks = 1
	}
	return []string{text.String()}
}
