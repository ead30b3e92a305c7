package redact

import (
	"regexp"
	"strings"
)

// shortestKnown keeps out words that stand everywhere, such as true, admin and a port.
const shortestKnown = 8

var (
	beforeValue = regexp.MustCompile(`(?:^|[:=\[,#"'` + "`" + `]|-\s)\s*$`)
	afterValue  = regexp.MustCompile(`^\s*(?:$|[\]},#"'` + "`" + `])`)
)

// Known is a set of values that are credentials under any key, because a Secret holds them.
type Known map[string]bool

// Add takes a value in, unless it is so short that it may be a common word.
func (k Known) Add(value string) {
	if value = evenedOut(value); len(value) >= shortestKnown {
		k[value] = true
	}
}

// NewFile is [NewFile] for a file in which the known values are credentials too.
func (k Known) NewFile(data []byte) *File {
	f := NewFile(data)
	f.known = k
	return f
}

func (k Known) has(value string) bool { return len(k) > 0 && k[evenedOut(value)] }

// spansIn finds the known values that a line gives whole. It needs no structure, so it also serves for a comment, a
// template's action and a file of variables.
func (k Known) spansIn(line []byte) []span {
	var found []span
	text := asASCII(string(line))
	for value := range k {
		for from := 0; strings.Contains(text[from:], value); {
			start := from + strings.Index(text[from:], value)
			from = start + len(value)
			if afterValue.MatchString(text[from:]) && beforeValue.MatchString(text[:start]) {
				found = append(found, span{start, from})
			}
		}
	}
	return found
}

// evenedOut makes a value the same however it was folded, and whether or not it went through parsableCopy.
func evenedOut(value string) string { return strings.Join(strings.Fields(asASCII(value)), " ") }

func asASCII(value string) string {
	text := []byte(value)
	for i, b := range text {
		if b > '~' {
			text[i] = 'x'
		}
	}
	return string(text)
}
