package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// A value is quoted, perhaps with escaped quotes, or else runs to the next space.
	value = `(?:` + Mask + `\b|\\"(?:[^\\\n]|\\[^"\n])*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'` + "`" + `]+)`
	// A fieldValue is a value inside printed JSON or a printed Go map, where a bracket or a comma ends it too.
	fieldValue = `(?:\\"(?:[^\\\n]|\\[^"\n])+\\"|"(?:[^"\\\n]|\\.)+"|[^\s"\\,\]}]+)`
	// keyName captures a key for isCredentialKey to judge.
	keyName = `(?P<key>[\w.-]+)`
	// shortestToken tells a token that is passed as a URL's user from a person's name.
	shortestToken = 20
)

// A pattern keeps its first group and masks the rest of its match. It runs only on a line that holds one of its hints.
type pattern struct {
	hints      []string
	expression *regexp.Regexp
}

func newPattern(hints string, parts ...string) pattern {
	return pattern{strings.Split(hints, "|"), regexp.MustCompile(strings.Join(parts, ""))}
}

const keyHints = "pass|pw|token|key|secret|cred|dsn|salt|psk|connection"

// valuePatterns find the credentials that can stand inside any string.
var valuePatterns = sync.OnceValue(func() []pattern {
	return []pattern{
		newPattern("authorization",
			`(?i)(authorization\\?["']?\s?[:=]\s?\[?\\?["']?(?:bearer|basic|token) +)[^\s"'\\\]]+`),
		newPattern("bearer ", `(?i)(\bbearer +)[\w.~+/=-]{16,}`),
		newPattern("ghp_|gho_|ghu_|ghs_|ghr_|glpat-|gldt-|glsa_|github_pat_",
			`()(?:gh[pousr]_|github_pat_|glpat-|gldt-|glsa_)[\w.-]{15,}[\w-]`),
		newPattern("eyj", `()eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`),
		newPattern("xox|akia|asia|aiza|sk-|hvs.|age-secret|dckr_pat_",
			`(^|[^\w-])(?:xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35}|sk-(?:proj-|ant-)[\w-]{20,}|`,
			`sk-[A-Za-z0-9]{32,}|hvs\.[\w-]{20,}|AGE-SECRET-KEY-\w+|dckr_pat_[\w-]{20,})`),
		newPattern("hooks.slack.com", `(hooks\.slack\.com/services/)[\w/]+`),
		newPattern("?", `(?i)((?:[?&]|&amp;|\\u0026)[\w-]*(?:token|secret|password|signature|sig|credential|key)=)`,
			`[^\s&"'\\)]+`),
		newPattern("--", `(--(?:[\w-]*(?:password|token)|client-secret)[ =]+)`, value),
		newPattern("@tcp(", `(\w:)[^\s:]+@tcp\b`),
		newPattern(keyHints, `(`, keyName, `(?:=| = ))`, value),
	}
})

// filePatterns add what the parser doesn't see in a file: a comment after a value.
var filePatterns = sync.OnceValue(func() []pattern {
	return append(slices.Clone(valuePatterns()), newPattern(keyHints, `(\S\s+#.*?`, keyName, `: +)`, value))
})

// messagePatterns add the ways in which programs print a credential in an error.
var messagePatterns = sync.OnceValue(func() []pattern {
	// Argo CD prints helm's arguments unquoted, so a value with spaces ends only at the next flag.
	helmValue := newPattern("--set", `(--set(?:-string|-json|-literal)?[ =]+["']?[^\s=]+=)`,
		"(?:[^\\s`]| +(?:[^\\s`-]|-[^\\s-]))*")
	return slices.Concat([]pattern{helmValue}, valuePatterns(), []pattern{
		newPattern(keyHints, `(`, keyName, `\\?["']: ?)(?:\\"(?:[^\\\n]|\\[^"\n])*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\w+)`),
		// An error about an immutable pod template prints each variable's name and value as two fields.
		newPattern(keyHints, `(?i)(\bname\\?"?: ?\\?"?`, keyName, `\\?"?[, ] ?\\?"?value\\?"?: ?)`, fieldValue),
		// The API server and server-side apply quote the value of a Secret's key that they refuse.
		newPattern("ata[", `(\b(?:data|stringData)\[[^\]\s]*\]: Invalid value: )`, value),
		newPattern("valueunstructured",
			`(\.(?:data|stringData)\.\S+ expected \w+, got &value\.valueUnstructured\{Value:)[^}]+`),
		// "token: unexpected EOF" is prose; a YAML line or a header is not.
		newPattern(keyHints, `(?m)(^[ \t-]*`, keyName, `: +)`, value, `(?: +#.*)?$`),
	})
})

var (
	privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----` +
		`(?:.*?-----END [A-Z0-9 ]*-----|(?:[\w+/=:,-]|\s|\\[nr])*)`)
	urlUser = regexp.MustCompile(`([a-zA-Z][a-zA-Z0-9+.-]*://)([^\s/"]+)@`)
)

func (p pattern) mask(line string) string {
	var out strings.Builder
	keyGroup := p.expression.SubexpIndex("key")
	for {
		match := p.expression.FindStringSubmatchIndex(line)
		if match == nil {
			return out.String() + line
		}
		kept := match[3]
		end := match[1]
		hasOtherKey := keyGroup >= 0 && !isCredentialKey(line[match[2*keyGroup]:match[2*keyGroup+1]])
		out.WriteString(line[:kept])
		if hasOtherKey {
			// The value may itself be an assignment, as in --env=PASSWORD=x.
			line = line[kept:]
			continue
		}
		if placeholder.MatchString(line[kept:end]) {
			out.WriteString(line[kept:end])
		} else {
			out.WriteString(Mask)
		}
		line = line[end:]
	}
}

func maskPatterns(line string, patterns []pattern) string {
	lower := strings.ToLower(line)
	for _, p := range patterns {
		if containsAny(lower, p.hints) {
			line = p.mask(line)
		}
	}
	return line
}

// maskMessageLine masks a URL's bare user name too, because tokens are often passed as one.
func maskMessageLine(line string) string {
	return maskURLUsers(maskPatterns(line, messagePatterns()), 0)
}

// maskFileLine leaves a short user name, which many a repoURL has.
func maskFileLine(line string) string {
	return maskURLUsers(maskPatterns(line, filePatterns()), shortestToken)
}

func maskURLUsers(line string, shortestMaskedName int) string {
	if !strings.Contains(line, "@") {
		return line
	}
	return urlUser.ReplaceAllStringFunc(line, func(match string) string {
		scheme, user, _ := strings.Cut(strings.TrimSuffix(match, "@"), "://")
		name, password, hasPassword := strings.Cut(user, ":")
		nameMayBeToken := !strings.HasSuffix(scheme, "ssh") && len(name) >= shortestMaskedName
		if nameMayBeToken || (hasPassword && !placeholder.MatchString(password)) {
			return scheme + "://" + Mask + "@"
		}
		return match
	})
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
