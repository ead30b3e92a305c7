package escape

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Terminal makes text one line that is safe in a terminal or a CI log: it can't move the cursor, hide or reorder
// what follows, or pass for a workflow command.
func Terminal(text string) string {
	text = strings.ReplaceAll(oneLine(text), "##[", "## [")
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

// Shell makes text one word of a POSIX shell command, on one line.
func Shell(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(oneLine(word), "'", `'\''`) + "'"
}

// Mermaid makes text safe between the double quotes of a Mermaid label.
func Mermaid(text string) string {
	var out strings.Builder
	for _, r := range oneLine(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,/-", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

func oneLine(text string) string {
	return visible(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", " "), "\n", " "))
}

// visible spells out the characters that act instead of showing. Tabs and line feeds stay.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' || r == '\n':
			out.WriteRune(r)
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\x%02x`, r)
		case unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
