package evidence

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/syncmend/syncmend/internal/redact"
)

// reasonsFollow stands where a wrapper was. Cleaned text holds no control characters, so it can't be forged.
const reasonsFollow = "\x01"

var (
	escape       = lazy(`\\+(?:["nrt/]|u00[2-7][0-9a-fA-F])`)
	foldedQuote  = lazy(`\\\n\s*\\?`)
	markdownLink = lazy(`\[([^\[\]\n]*)\]\((https?://[^()\s]*)\)|<(https?://[^|<>\s]+)(?:\|[^<>\n]*)?>`)
	hookSuffix   = lazy(`(?:[0-9a-f]{7}|v?\d+\.[\w.]*|head)?-(?:presync|sync|postsync|syncfail)-\d{9,}\b`)
	gaveUp       = lazy(`\(retried\s+\d+\s+times\)|Failed\s+(?:last\s+)?sync\s+attempt\s+to`)
	setting      = lazy(`^[\w./-]+=`)

	wrappers = anyOf(
		`Failed (?:last )?sync attempt to (?:\[[^\]]*\]|[^\s:]*): ?`,
		`one or more objects failed to apply(?: \(dry run\))?(?:, reason: ?)?`,
		`one or more synchronization tasks are not valid(?:: ?)?`,
		`one or more synchronization tasks completed unsuccessfully(?:, reason: ?)?`,
		`has failed at \S+ with the following error: ?`,
	)
	noise = anyOf(
		` ?\(retried \d+ times\)\.?`,
		`(?: due to application controller sync timeout)?\.? Retrying attempt #\d+(?: at \d+:\d+ ?[AP]M)?\.?`,
		`[Rr]etrying operation(?: with latest revisions)?\. Attempt #\d+`,
		// The patch is the object's own content, which may quote any error at all.
		`error when applying patch: (?s:.*?) to: Resource: (?s:.*?) for: "[^"]*": `,
		`error when (?:patching|creating|replacing) "[^"]*": `, `error validating "[^"]*": `,
		`rpc error: code = \w+ desc = `, `Manifest generation error \(cached\): `,
		` from "/(?:dev/shm|tmp)/[^"]*"`, ` \((?:server )?dry run\)`,
	)
)

func anyOf(wordings ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return compile(strings.Join(wordings, "|")) })
}

// clean redacts text and undoes what its way here did to it: JSON and HTML escapes, links and typographic quotes.
func clean(text string) string {
	text = redact.Text(text)
	plain := strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace(text)
	if strings.Contains(plain, `\`) {
		plain = escape().ReplaceAllStringFunc(foldedQuote().ReplaceAllString(plain, ""), unescape)
	}
	if strings.Contains(plain, "&") {
		plain = html.UnescapeString(plain)
	}
	if strings.Contains(plain, "](") || strings.Contains(plain, "<http") {
		plain = markdownLink().ReplaceAllStringFunc(plain, unlink)
	}
	if plain == text {
		return text
	}
	return redact.Text(plain)
}

func unescape(sequence string) string {
	switch code := strings.TrimLeft(sequence, `\`); code {
	case "n":
		return "\n"
	case "r":
		return ""
	case "t":
		return " "
	case `"`, "/":
		return code
	default:
		r, _ := strconv.ParseUint(code[1:], 16, 8)
		return string(rune(r))
	}
}

func unlink(link string) string {
	match := markdownLink().FindStringSubmatch(link)
	label, target := match[1], match[2]+match[3]
	if label == "" || strings.Contains(target, label) && strings.Contains(label, "://") {
		return target
	}
	return label + " " + target
}

// A line is one reason of a failed sync, or one line of free text.
type line struct {
	text string
	// failure is set when the line is known to be an error, so that it counts even if no pattern knows it.
	failure bool
}

// unwrap strips Argo CD's wrappers from cleaned text, and puts each reason that they list on a line of its own.
func unwrap(text string) []line {
	var lines []line
	for row := range strings.Lines(text) {
		lines = append(lines, line{text: oneLine(row)})
	}
	text = wrappers().ReplaceAllString(noise().ReplaceAllString(join(lines), ""), reasonsFollow)
	lines = lines[:0]
	for row := range strings.SplitSeq(withoutHookSuffix(text), "\n") {
		before, reasons, wrapped := strings.Cut(row, reasonsFollow)
		if !wrapped {
			lines = append(lines, line{text: row})
			continue
		}
		if before != "" {
			lines = append(lines, line{text: before})
		}
		for _, reason := range splitReasons(strings.ReplaceAll(reasons, reasonsFollow, "")) {
			lines = append(lines, line{text: strings.TrimSpace(reason), failure: true})
		}
	}
	return lines
}

func join(lines []line) string {
	var out strings.Builder
	for _, l := range lines {
		out.WriteString(l.text + "\n")
	}
	return out.String()
}

// splitReasons cuts where Argo CD joined: at a comma with no space after it, or at "; ", outside quotes and brackets.
func splitReasons(text string) []string {
	var reasons []string
	start, depth, quoted := 0, 0, false
	for i := 0; i < len(text)-1; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		case depth > 0:
		case c == ',' && startsReason(text[i+1:]), c == ';' && text[i+1] == ' ' && !strings.HasPrefix(text[i+2:], "if you"):
			reasons = append(reasons, text[start:i])
			start = i + 1
		}
	}
	return append(reasons, text[start:])
}

// startsReason tells a new reason from the next item of a list such as "cpu=1,memory=2" or "a,b,c".
func startsReason(rest string) bool {
	word, _, more := strings.Cut(shorten(rest, maxName), " ")
	return more && word != "" && !strings.ContainsAny(word, ",") && !setting().MatchString(word)
}

// withoutHookSuffix turns the name that Argo CD made up for a hook back into its generateName.
func withoutHookSuffix(text string) string {
	if !strings.Contains(text, "sync") {
		return text
	}
	return hookSuffix().ReplaceAllString(text, "")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
