package helm

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

// draw stands in for the template functions that give another result each time, so that a Job with a random suffix
// keeps its name from one render to the next. What differs between two draws is volatile.
type draw struct {
	letter, digit, time string
}

var (
	firstDraw = draw{letter: "x", digit: "1", time: "2025-01-01T01:01:01Z"}
	otherDraw = draw{letter: "z", digit: "2", time: "2026-02-02T02:02:02Z"}

	action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// token matches strings, fields and variables too, so that a word inside one isn't taken for a function.
	token = regexp.MustCompile("(?s)\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|/\\*.*?\\*/|[.$]?\\w+")
)

// replaceable are the functions that a draw stands in for. The others make keys and hashes, which name nothing.
var (
	replaceable   = []string{"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "uuidv4", "now"}
	irreplaceable = []string{"randBytes", "randInt", "shuffle", "genCA", "genCAWithKey", "genPrivateKey", "genSelfSignedCert",
		"genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "htpasswd", "bcrypt", "encryptAES", "ago"}
)

func (c *chart) usesChance() bool {
	for chart := range c.all() {
		for _, f := range chart.files {
			if f.isTemplate() && (calls(f.data, replaceable) || calls(f.data, irreplaceable)) {
				return true
			}
		}
	}
	return false
}

func calls(template []byte, functions []string) bool {
	found := false
	rewriteCalls(template, functions, func(function string) string {
		found = true
		return function
	})
	return found
}

// fix rewrites a template's calls. Its lines stay where they are.
func (d draw) fix(template []byte) []byte {
	needsHelpers := false
	fixed := rewriteCalls(template, replaceable, func(function string) string {
		switch function {
		case "now":
			return fmt.Sprintf(`(toDate "2006-01-02T15:04:05Z07:00" %q)`, d.time)
		case "uuidv4":
			return fmt.Sprintf(`(replace "0" %q "00000000-0000-4000-8000-000000000000")`, d.digit)
		case "randNumeric":
			needsHelpers = true
			return `include "syncmend.digits"`
		default:
			needsHelpers = true
			return `include "syncmend.letters"`
		}
	})
	if needsHelpers {
		const helper = `{{ define "syncmend.%s" }}{{ repeat (int .) %q }}{{ end }}`
		fixed = fmt.Appendf(fixed, helper+helper, "digits", d.digit, "letters", d.letter)
	}
	return fixed
}

func rewriteCalls(template []byte, functions []string, rewrite func(function string) string) []byte {
	if !slices.ContainsFunc(functions, func(function string) bool { return hasWord(template, function) }) {
		return template
	}
	return action.ReplaceAllFunc(template, func(action []byte) []byte {
		return token.ReplaceAllFunc(action, func(word []byte) []byte {
			if slices.Contains(functions, string(word)) {
				return []byte(rewrite(string(word)))
			}
			return word
		})
	})
}

// hasWord spares the regular expressions the megabytes of CRD text that say "known" or "unknown".
func hasWord(text []byte, word string) bool {
	isLetter := func(at int) bool { return at >= 0 && at < len(text) && 'a' <= text[at]|' ' && text[at]|' ' <= 'z' }
	for from := 0; ; from += len(word) {
		found := bytes.Index(text[from:], []byte(word))
		if found < 0 {
			return false
		}
		if from += found; !isLetter(from-1) && !isLetter(from+len(word)) {
			return true
		}
	}
}
