package helm

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"slices"
)

// fixedResults takes the place of the template functions that give another result each time, so that a Job with a
// random suffix keeps its name from one render to the next. A chart is rendered with two different sets, and an object
// that differs between the two is volatile.
type fixedResults struct {
	letter, digit, time string
}

// literalPattern matches a string or a comment.
const literalPattern = `"(?:[^"\\\n]|\\.)*"|(?s:/\*.*?\*/)|` + "`[^`]*`"

var (
	firstResults = fixedResults{letter: "x", digit: "1", time: "2025-01-01T01:01:01Z"}
	otherResults = fixedResults{letter: "z", digit: "2", time: "2026-02-02T02:02:02Z"}

	literal = regexp.MustCompile("^(?:" + literalPattern + ")")
	// token matches literals, fields and variables too, so that a word inside one isn't taken for a function.
	token = regexp.MustCompile(literalPattern + `|[.$]?\w+`)
)

var (
	randomTexts = []string{"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "uuidv4", "now"}
	// Real keys and hashes would take most of a render's time. buildCustomCert would refuse the made-up ones.
	certificates = []string{"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert",
		"genSignedCertWithKey", "buildCustomCert"}
	keysAndHashes = []string{"genPrivateKey", "htpasswd", "bcrypt", "randBytes"}
	replaceable   = slices.Concat(randomTexts, certificates, keysAndHashes)
	irreplaceable = []string{"randInt", "shuffle", "encryptAES", "ago"}
)

// findRandomCalls notes which templates call a random function, and reports whether any does.
func (c *chart) findRandomCalls() (found bool) {
	functions := slices.Concat(replaceable, irreplaceable)
	for chart := range c.all() {
		for _, f := range chart.files {
			if f.isTemplate() {
				rewriteCalls(f.data, functions, func(function string) string {
					f.usesRandom = true
					found = true
					return function
				})
			}
		}
	}
	return found
}

// rewrite replaces a template's calls of random functions. Its lines stay where they are.
func (r fixedResults) rewrite(template []byte) []byte {
	needsHelpers := false
	fixed := rewriteCalls(template, replaceable, func(function string) string {
		// The function or returns its first argument here, and so swallows those of the call.
		switch {
		case slices.Contains(certificates, function):
			return fmt.Sprintf(`or (dict "Cert" (repeat 1100 %q) "Key" (repeat 1680 %[1]q))`, r.letter)
		case slices.Contains(keysAndHashes, function):
			return fmt.Sprintf(`or (repeat 64 %q)`, r.letter)
		case function == "now":
			return fmt.Sprintf(`(toDate "2006-01-02T15:04:05Z07:00" %q)`, r.time)
		case function == "uuidv4":
			return fmt.Sprintf(`(replace "0" %q "00000000-0000-4000-8000-000000000000")`, r.digit)
		case function == "randNumeric":
			needsHelpers = true
			return `include "syncmend.digits"`
		default:
			needsHelpers = true
			return `include "syncmend.letters"`
		}
	})
	if needsHelpers {
		const helper = `{{ define "syncmend.%s" }}{{ repeat (int .) %q }}{{ end }}`
		fixed = fmt.Appendf(fixed, helper+helper, "digits", r.digit, "letters", r.letter)
	}
	return fixed
}

func rewriteCalls(template []byte, functions []string, rewrite func(function string) string) []byte {
	isAbsent := func(function string) bool { return !bytes.Contains(template, []byte(function)) }
	if functions = slices.DeleteFunc(slices.Clone(functions), isAbsent); len(functions) == 0 {
		return template
	}
	var rewritten []byte
	copied := 0
	for start, end := range actions(template) {
		action := template[start:end]
		isMentioned := func(function string) bool { return bytes.Contains(action, []byte(function)) }
		if !slices.ContainsFunc(functions, isMentioned) {
			continue
		}
		rewritten = append(rewritten, template[copied:start]...)
		rewritten = append(rewritten, token.ReplaceAllFunc(action, func(word []byte) []byte {
			if slices.Contains(functions, string(word)) {
				return []byte(rewrite(string(word)))
			}
			return word
		})...)
		copied = end
	}
	if rewritten == nil {
		return template
	}
	return append(rewritten, template[copied:]...)
}

// actions yields the bounds of each {{ }}. It steps over strings and comments, which may hold braces of their own.
func actions(template []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; ; {
			found := bytes.Index(template[at:], []byte("{{"))
			if found < 0 {
				return
			}
			start := at + found
			for at = start; at < len(template) && !bytes.HasPrefix(template[at:], []byte("}}")); {
				at += max(1, len(literalAt(template[at:])))
			}
			if !yield(start, at) {
				return
			}
		}
	}
}

func literalAt(text []byte) []byte {
	if text[0] != '"' && text[0] != '`' && text[0] != '/' {
		return nil
	}
	return literal.Find(text)
}
