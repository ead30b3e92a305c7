// Package diff turns edits into a unified diff that shows no credential.
package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

const contextLines = 3

// Diff is a unified diff that is safe to show.
type Diff struct {
	Text string
	// Masked says that a line of Text had a credential replaced, so git apply refuses the diff.
	Masked bool
}

// Of writes edits as a unified diff. Its context stops short of credentials.
func Of(edits []model.Edit) Diff {
	text := unified(edits)
	masked := redact.Diff(text)
	return Diff{Text: masked, Masked: masked != text}
}

func unified(edits []model.Edit) string {
	var out strings.Builder
	for _, e := range edits {
		before := slices.Collect(strings.Lines(string(e.Before)))
		runs := changedRuns(string(e.Before), string(e.After))
		if len(runs) == 0 {
			continue
		}
		from := diffName("a/" + e.Path)
		if e.Before == nil {
			from = "/dev/null"
		}
		fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, diffName("b/"+e.Path))
		writeHunks(&out, before, runs)
	}
	return out.String()
}

// diffName writes a name as git does: quoted if it has special bytes, and ended by a tab if it has a space.
func diffName(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b == 0x7f {
			fmt.Fprintf(&quoted, "\\%03o", b)
		} else {
			quoted.WriteByte(b)
		}
	}
	switch {
	case quoted.Len() > len(name):
		return `"` + quoted.String() + `"`
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}

// run replaces the old lines from start up to end, counted from 0.
type run struct {
	start, end int
	added      []string
}

func changedRuns(before, after string) []run {
	var runs []run
	lineAt := func(offset int) int {
		if offset == len(before) && offset > 0 && before[offset-1] != '\n' {
			return strings.Count(before, "\n") + 1
		}
		return strings.Count(before[:offset], "\n")
	}
	for _, e := range udiff.Lines(before, after) {
		runs = append(runs, run{lineAt(e.Start), lineAt(e.End), slices.Collect(strings.Lines(e.New))})
	}
	return runs
}

func writeHunks(out *strings.Builder, before []string, runs []run) {
	isSecret := secretLines(before)
	// context is how many lines to show from a line on, in one direction.
	context := func(from, direction int) int {
		// git takes a hunk with no line after it to be at the file's end, and an empty one after line 1 to be at its start.
		isNeeded := direction > 0 || len(before) == 1
		n := 0
		for at := from; n < contextLines && at >= 0 && at < len(before) && (n == 0 && isNeeded || !isSecret(at)); at += direction {
			n++
		}
		return n
	}
	grown := 0
	for len(runs) > 0 {
		count := 1
		for count < len(runs) && runs[count-1].end+context(runs[count-1].end, 1) >= runs[count].start-context(runs[count].start-1, -1) {
			count++
		}
		start := runs[0].start - context(runs[0].start-1, -1)
		end := runs[count-1].end + context(runs[count-1].end, 1)
		var body strings.Builder
		at, growth := start, 0
		for _, r := range runs[:count] {
			writeLines(&body, " ", before[at:r.start])
			writeLines(&body, "-", before[r.start:r.end])
			writeLines(&body, "+", r.added)
			at, growth = r.end, growth+len(r.added)-(r.end-r.start)
		}
		writeLines(&body, " ", before[at:end])
		fmt.Fprintf(out, "@@ -%s +%s @@\n%s", lineRange(start, end-start), lineRange(start+grown, end-start+growth), &body)
		runs, grown = runs[count:], grown+growth
	}
}

func lineRange(start, length int) string {
	if length == 0 {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, length)
}

func writeLines(out *strings.Builder, sign string, lines []string) {
	for _, line := range lines {
		out.WriteString(sign + line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

var (
	secretKind = regexp.MustCompile(`kind"?:\s*["']?Secret\b|^secretGenerator:`)
	dataKey    = regexp.MustCompile(`^[\s-]*"?(?:data|stringData|literals)"?:\s*(\S*)`)
	// credentialKey is wider than redaction's patterns, as a false match costs only some context.
	credentialKey = regexp.MustCompile(`(?i)(?:pass|pwd?|passphrase|secret|credentials?|dsn|salt)["']?:\s+\S`)
)

// secretLines tells the lines under the data of a Secret, and any other that looks like a credential.
func secretLines(lines []string) func(int) bool {
	inData := make([]bool, len(lines))
	if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "ecret") && secretKind.MatchString(line) }) {
		dataIndent := -1
		for i, line := range lines {
			text := strings.TrimLeft(line, " \t")
			indent := len(line) - len(text)
			isNested := indent > dataIndent || indent == dataIndent && strings.HasPrefix(text, "- ")
			if dataIndent >= 0 && (isNested || strings.TrimSpace(text) == "" || strings.HasPrefix(text, "{{") || text[0] == '#') {
				inData[i] = true
			} else if match := dataKey.FindStringSubmatch(line); match != nil {
				dataIndent, inData[i] = indent, match[1] != ""
			} else {
				dataIndent = -1
			}
		}
	}
	return func(i int) bool {
		line := strings.TrimSpace(lines[i])
		return inData[i] || credentialKey.MatchString(line) || redact.Text(line) != line
	}
}
