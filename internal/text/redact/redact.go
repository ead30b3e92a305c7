package redact

import (
	"regexp"
	"strings"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "REDACTED"

// terminal matches colour codes and window titles, also as JSON and shells spell them.
var terminal = regexp.MustCompile(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|` +
	`(?:\\u001[bB]|\\x1[bB]|\\033|\x{241b})\[[0-9;]*m`)

// Text removes credentials, Secret data, colour codes and control characters. Lines end in LF, and tabs stay.
func Text(text string) string {
	// First, so that an invisible character can't hide a token from the rules.
	text = Printable(text)
	text = maskInlineData(text)
	if strings.Contains(text, "PRIVATE KEY") {
		text = privateKey.ReplaceAllString(text, Mask)
	}
	if strings.Contains(strings.TrimSpace(text), "\n") {
		text = maskPastedYAML(text)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(maskMessageLine(line))
	}
	return out.String()
}

// Printable removes colour codes, control and invisible characters and invalid UTF-8, and masks nothing.
func Printable(text string) string {
	if strings.ContainsAny(text, "\x1b\u009b\\\u241b") {
		text = terminal.ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~', r == '\n', r == '\t':
			return r
		case r == '\r', r == '\u2028', r == '\u2029', r == '\u0085':
			return '\n'
		case unicode.IsControl(r), unicode.Is(unicode.Cf, r), r == unicode.ReplacementChar:
			return -1
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
