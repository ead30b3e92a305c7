package redact

import (
	"regexp"
	"strings"
)

// inlineData opens a data map as kubectl prints it: JSON, JSON inside a JSON string, or Go's map[...].
var inlineData = regexp.MustCompile(`\b(?:data|stringData|binaryData)(\\*)["']?: ?(\{|map\[)`)

// maskInlineData masks every inline data map, since a patch error often doesn't say which kind it is about.
func maskInlineData(text string) string {
	if !containsAny(text, []string{"ata:", `ata"`, "ata'", `ata\`}) {
		return text
	}
	var out strings.Builder
	for {
		match := inlineData.FindStringSubmatchIndex(text)
		if match == nil {
			break
		}
		out.WriteString(text[:match[4]] + Mask)
		text = text[match[1]:]
		text = text[endOfMap(text, match[3]-match[2]):]
	}
	return out.String() + text
}

// endOfMap returns the offset after the bracket that closes an open map, or the end of a text that was cut off.
// The map's own quotes carry the given number of backslashes.
func endOfMap(text string, escapes int) int {
	depth, backslashes, quoted := 1, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\\':
			backslashes++
			continue
		case c == '"' && backslashes%(2*escapes+2) == escapes:
			quoted = !quoted
		case strings.HasPrefix(text[i:], "\n\n"):
			return i
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		backslashes = 0
	}
	return len(text)
}
