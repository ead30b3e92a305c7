// Package redact makes text from alerts, clusters and other programs safe to keep and show.
package redact

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "REDACTED"

// A value is quoted, perhaps with escaped quotes, or else runs to the next space.
const value = `(?:` + Mask + `\b|\\"(?:[^\\\n]|\\[^"\n])*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'` + "`" + `]+)`

// A fieldValue is a value inside printed JSON or a printed Go map, where a bracket or a comma ends it too.
const fieldValue = `(?:\\"(?:[^\\\n]|\\[^"\n])+\\"|"(?:[^"\\\n]|\\.)+"|[^\s"\\,\]}]+)`

// A rule keeps its first group and masks the rest of its match. It runs only on a line that holds one of its hints.
type rule struct {
	hints   []string
	pattern *regexp.Regexp
}

var rules = sync.OnceValue(func() []rule {
	return []rule{
		{[]string{"authorization"}, regexp.MustCompile(`(?i)(authorization\\?["']?\s?[:=]\s?\[?\\?["']?(?:bearer|basic|token) +)[^\s"'\\\]]+`)},
		{[]string{"bearer "}, regexp.MustCompile(`(?i)(\bbearer +)[\w.~+/=-]{16,}`)},
		{[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "glpat-", "gldt-", "glsa_", "github_pat_"}, regexp.MustCompile(`()(?:gh[pousr]_|github_pat_|glpat-|gldt-|glsa_)[\w.-]{15,}[\w-]`)},
		{[]string{"eyj"}, regexp.MustCompile(`()eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`)},
		{[]string{"xox", "akia", "asia", "aiza", "sk-", "hvs.", "age-secret", "dckr_pat_"}, regexp.MustCompile(
			`(^|[^\w-])(?:xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35}|sk-(?:proj-|ant-)[\w-]{20,}|sk-[A-Za-z0-9]{32,}|hvs\.[\w-]{20,}|AGE-SECRET-KEY-\w+|dckr_pat_[\w-]{20,})`)},
		{[]string{"hooks.slack.com"}, regexp.MustCompile(`(hooks\.slack\.com/services/)[\w/]+`)},
		{[]string{"?"}, regexp.MustCompile(`(?i)((?:[?&]|&amp;|\\u0026)[\w-]*(?:token|secret|password|signature|sig|credential|key)=)[^\s&"'\\)]+`)},
		// Argo CD prints helm's arguments unquoted, so a value with spaces ends only at the next flag.
		{[]string{"--set"}, regexp.MustCompile(`(--set(?:-string|-json|-literal)?[ =]+["']?[^\s=]+=)(?:[^\s` + "`" + `]| +(?:[^\s` + "`" + `-]|-[^\s-]))*`)},
		{[]string{"--"}, regexp.MustCompile(`(--(?:[\w-]*(?:password|token)|client-secret)[ =]+)` + value)},
		{secretWords, regexp.MustCompile(`(?i)(` + secretKey + `(?:=|\\?["']: ?))` + value)},
		// An error about an immutable pod template prints all of it, with each variable's name and value as two fields.
		{secretWords, regexp.MustCompile(`(?i)(\bname\\?"?: ?\\?"?[\w.-]*` + secretKey + `\\?"?[, ] ?\\?"?value\\?"?: ?)` + fieldValue)},
		// The API server and server-side apply quote the value of a Secret's key that they refuse.
		{[]string{"ata["}, regexp.MustCompile(`(\b(?:data|stringData)\[[^\]\s]*\]: Invalid value: )` + value)},
		{[]string{"valueunstructured"}, regexp.MustCompile(`(\.(?:data|stringData)\.\S+ expected \w+, got &value\.valueUnstructured\{Value:)[^}]+`)},
		// "token: unexpected EOF" is prose; a YAML line or a header is not.
		{secretWords, regexp.MustCompile(`(?im)(^[ \t-]*[\w.-]*` + secretKey + `: +)` + value + `$`)},
	}
})

const secretKey = `(?:password|passwd|token|api[_-]?key|(?:secret|private|access)[_-]?key|(?:client|webhook)[_-]?secret|_secret)`

var (
	secretWords = []string{"passw", "token", "key", "secret"}
	privateKey  = regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z0-9 ]*-----|(?:[\w+/=:,-]|\s|\\[nr])*)`)
	urlUser     = regexp.MustCompile(`([a-zA-Z][a-zA-Z0-9+.-]*://)([^\s/"]+)@`)
	terminal    = regexp.MustCompile(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|(?:\\u001[bB]|\\x1[bB]|\\033|\x{241b})\[[0-9;]*m`)
)

// Text removes credentials, Secret data, colour codes and control characters. Lines end in LF, and tabs stay.
func Text(text string) string {
	// First, so that an invisible character can't hide a token from the rules.
	text = Printable(text)
	text = maskSecretData(text)
	if strings.Contains(text, "PRIVATE KEY") {
		text = privateKey.ReplaceAllString(text, Mask)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(maskLine(line))
	}
	return out.String()
}

func maskLine(line string) string {
	lower := strings.ToLower(line)
	for _, r := range rules() {
		if containsAny(lower, r.hints) {
			line = r.pattern.ReplaceAllString(line, "${1}"+Mask)
		}
	}
	if strings.Contains(line, "@") {
		line = urlUser.ReplaceAllStringFunc(line, maskUser)
	}
	return line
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

// maskUser masks a bare user name too, because tokens are often passed as one.
func maskUser(match string) string {
	scheme, user, _ := strings.Cut(match, "://")
	if strings.HasSuffix(scheme, "ssh") && !strings.Contains(user, ":") {
		return match
	}
	return scheme + "://" + Mask + "@"
}

func containsAny(text string, words []string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}
