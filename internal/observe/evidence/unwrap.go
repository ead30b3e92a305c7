package evidence

import (
	"html"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/text/redact"
)

// reasonsFollow stands where a wrapper was, before the separator of its reasons.
// Cleaned text holds no control characters, so it can't be forged.
const reasonsFollow = "\x01"

var (
	typographic  = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'")
	escape       = lazy(`\\+(?:["nrt/]|u00[2-7][0-9a-fA-F])`)
	foldedQuote  = lazy(`\\\n\s*\\?`)
	markdownLink = lazy(`\[([^\[\]\n]*)\]\((https?://[^()\s]*)\)|<(https?://[^|<>\s]+)(?:\|[^<>\n]*)?>`)
	hookSuffix   = lazy(`(?:[0-9a-f]{7}|v?\d+\.[\w.]*|head)?-(?:presync|sync|postsync|syncfail)-\d{9,}\b`)
	gaveUp       = anyOf(`\(retried +\d+ +times\)`, `Failed +(?:last +)?sync +attempt +to`)
	// reasonStart tells a new reason from the next item of a list such as "cpu=1,memory=2" or "limits.cpu,limits.memory".
	reasonStart = lazy(`^(?:[A-Za-z]+:? |[\w.-]+ (?:"|is )|")`)

	// wrappers are listed from the outside in.
	wrappers = anyOf(
		`has failed at \S+ with the following error: ?`,
		`Failed (?:last )?sync attempt to (?:\[[^\]]*\]|[^\s:]*): ?`,
		`one or more objects failed to apply(?: \(dry run\))?(?:, reason: ?)?`,
		`one or more synchronization tasks are not valid(?:: ?)?`,
		`one or more synchronization tasks completed unsuccessfully(?:, reason: ?)?`,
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

// clean redacts text and undoes what its way here did to it: JSON and HTML escapes, links and typographic quotes.
func clean(text string) string {
	text = redact.Text(text)
	plain := typographic.Replace(text)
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
	labelRepeatsURL := strings.Contains(label, "://") && strings.Contains(target, label)
	if label == "" || labelRepeatsURL {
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
	text = noise().replace(unfold(text), func(string) string { return "" })
	text = wrappers().replace(text, func(wrapper string) string {
		if strings.Contains(wrapper, "valid") {
			return reasonsFollow + ";"
		}
		return reasonsFollow + ","
	})
	var lines []line
	for row := range strings.SplitSeq(withoutHookSuffix(text), "\n") {
		for i, part := range strings.Split(row, reasonsFollow) {
			if i == 0 {
				lines = append(lines, line{text: part})
				continue
			}
			for _, reason := range splitReasons(part[1:], part[0]) {
				lines = append(lines, line{text: strings.TrimSpace(reason), failure: true})
			}
		}
	}
	return lines
}

// foldWidth is a little under the column at which YAML writers fold a long string.
const foldWidth = 70

// unfold joins a full line with the deeper lines that continue it, and leaves single spaces between words.
func unfold(text string) string {
	var out strings.Builder
	indent, full := 0, false
	for row := range strings.SplitSeq(text, "\n") {
		depth := len(row) - len(strings.TrimLeft(row, " \t"))
		if full && depth > indent {
			out.WriteByte(' ')
		} else {
			out.WriteByte('\n')
			indent = depth
		}
		full = len(row) >= foldWidth
		out.WriteString(oneLine(row))
	}
	return out.String()[1:]
}

// splitReasons cuts where Argo CD joined, outside quotes and brackets: at "; ", or at a comma with no space after it.
func splitReasons(text string, separator byte) []string {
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
		case depth > 0 || c != separator:
		case c == ';' || reasonStart().MatchString(text[i+1:min(len(text), i+maxName)]):
			reasons = append(reasons, text[start:i])
			start = i + 1
		}
	}
	return append(reasons, text[start:])
}

// withoutHookSuffix turns the name that Argo CD made up for a hook back into its generateName.
func withoutHookSuffix(text string) string {
	if !strings.Contains(text, "sync-") && !strings.Contains(text, "syncfail-") {
		return text
	}
	return hookSuffix().ReplaceAllString(text, "")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
