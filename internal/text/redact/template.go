package redact

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	// action matches one {{ }}. It holds no second opening, so a stray one can't swallow what follows.
	action        = regexp.MustCompile(`\{\{(?:[^{]|\{[^{])*?\}\}`)
	controlAction = regexp.MustCompile(`^\{\{-?\s*(?:(?:if|else|end|range|with|define|block)\b|/\*|\$\w+\s*:?=)`)
	// namingString matches the strings of an action that are names or messages.
	namingString = regexp.MustCompile(`\b(?:include|template|define|required|(?:index|hasKey|eq|ne) \S+)\s+"[^"]*"|""`)
	literalValue = regexp.MustCompile("[\"`]|default\\s+\\d|/\\*")
	givesValue   = regexp.MustCompile(`\b(?:default|dict|set|coalesce)\b|=`)
	identifier   = regexp.MustCompile(`\w+`)
)

// parsableCopy returns text of the same length that a YAML parser is likely to take, and in which a column is a byte.
// An action that prints a part of a line becomes letters, and any other action becomes spaces.
func parsableCopy(data []byte) []byte {
	text := bytes.Clone(data)
	for i, b := range text {
		isLayout := b == '\n' || b == '\t'
		switch {
		case b == '\r':
			text[i] = ' '
		case b > '~', b < ' ' && !isLayout:
			text[i] = 'x'
		}
	}
	actions := action.FindAllIndex(data, -1)
	for _, at := range actions {
		fill(text[at[0]:at[1]], ' ')
	}
	var inline [][]int
	for _, at := range actions {
		if !controlAction.Match(data[at[0]:at[1]]) && sharesItsLine(text, at[0], at[1]) {
			inline = append(inline, at)
		}
	}
	for _, at := range inline {
		firstLine, _, _ := bytes.Cut(text[at[0]:at[1]], []byte("\n"))
		fill(firstLine, 'x')
	}
	return text
}

func sharesItsLine(text []byte, start, end int) bool {
	before := bytes.TrimRight(text[:start], " \t")
	after := bytes.TrimLeft(text[end:], " \t")
	startsLine := len(before) == 0 || before[len(before)-1] == '\n'
	endsLine := len(after) == 0 || after[0] == '\n'
	return !startsLine || !endsLine
}

func fill(text []byte, with byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = with
		}
	}
}

func hasLiteral(action []byte) bool { return literalValue.Match(namingString.ReplaceAll(action, nil)) }

// spellsOutValue reports whether text holds more than punctuation and actions that fetch their value from elsewhere.
func spellsOutValue(text []byte) bool {
	rest := action.ReplaceAllFunc(text, func(found []byte) []byte {
		if hasLiteral(found) {
			return found
		}
		return nil
	})
	return len(bytes.Trim(rest, " \t\r\n\"',-|>{}[]")) > 0
}

// holdsCredential reports whether an action spells out a credential, as {{ $password := "x" }} does.
func holdsCredential(action []byte) bool {
	if bytes.Contains(action, []byte("\n")) && mentionsCredential(action) {
		return true
	}
	if !hasLiteral(action) || !givesValue.Match(action) {
		return false
	}
	names := identifier.FindAllString(string(namingString.ReplaceAll(action, nil)), -1)
	return slices.ContainsFunc(names, isCredentialKey)
}
