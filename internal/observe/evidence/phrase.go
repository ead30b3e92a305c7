package evidence

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
)

// A phrase is an expression that is run only near a word which each of its matches holds.
// Finding that word in a long log is a hundred times cheaper than running the expression.
type phrase struct {
	re   *regexp.Regexp
	hint string
}

func newPhrase(wording string) phrase {
	re := compile(wording)
	return phrase{re, longestWord(re)}
}

// longestWord returns the longest literal that re can't match without.
func longestWord(re *regexp.Regexp) string {
	tree, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return ""
	}
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	longest := ""
	for _, part := range parts {
		if part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(part.Rune) > len(longest) {
			longest = string(part.Rune)
		}
	}
	return longest
}

// wrapLines is how many lines a match may reach before and after the line of its hint.
const wrapLines = 3

// findAll gives the submatch offsets of the first maxSymptoms matches. text ends in a line break.
func (p phrase) findAll(text string) [][]int {
	var all [][]int
	for next, matched := 0, 0; next < len(text) && len(all) < maxSymptoms; {
		at := strings.Index(text[next:], p.hint)
		if at < 0 {
			break
		}
		start, end := next+at, next+at
		next = end + strings.IndexByte(text[end:], '\n') + 1
		for range wrapLines + 1 {
			start = max(strings.LastIndexByte(text[:start], '\n'), 0)
			end += strings.IndexByte(text[end:], '\n') + 1
		}
		start = max(start, matched)
		for _, match := range p.re.FindAllStringSubmatchIndex(text[start:max(start, end)], maxSymptoms-len(all)) {
			for i := range match {
				if match[i] >= 0 {
					match[i] += start
				}
			}
			// One that starts later may be cut short here, and is found from its own hint.
			if match[0] < next {
				all, matched = append(all, match), match[1]
			}
		}
	}
	return all
}

type phrases []phrase

func anyOf(wordings ...string) func() phrases {
	return sync.OnceValue(func() (all phrases) {
		for _, wording := range wordings {
			all = append(all, newPhrase(wording))
		}
		return all
	})
}

func (all phrases) replace(text string, replacement func(match string) string) string {
	for _, p := range all {
		if strings.Contains(text, p.hint) {
			text = p.re.ReplaceAllStringFunc(text, replacement)
		}
	}
	return text
}

// last returns a match of the last phrase that has one, or "".
func (all phrases) last(text string) string {
	found := ""
	for _, p := range all {
		if strings.Contains(text, p.hint) {
			found = cmp.Or(p.re.FindString(text), found)
		}
	}
	return found
}

func (all phrases) in(text string) bool { return all.last(text) != "" }

// lazy defers compiling an expression, which most runs of the program never need.
func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
