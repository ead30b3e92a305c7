package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/text/redact"
)

const contextLines = 3

// version is a file before or after its edit.
type version struct {
	*redact.File
	lines []string
}

func newVersion(data []byte, secrets redact.Known) version {
	return version{File: secrets.NewFile(data), lines: linesOf(string(data))}
}

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// contextStart is the first line to show before a run.
func (v version) contextStart(r run) int {
	// Without the line before it, git takes an addition to a file of one line to be at the file's start.
	if len(v.lines) == 1 {
		return 0
	}
	start := r.start
	for start > max(r.start-contextLines, 0) && !v.MayHoldCredential(start-1) {
		start--
	}
	return start
}

// contextEnd is the end of the lines to show after a run.
func (v version) contextEnd(r run) int {
	// git takes a hunk with no line after the change to be at the file's end, so one line is always shown.
	end := min(r.end+1, len(v.lines))
	for end < min(r.end+contextLines, len(v.lines)) && !v.MayHoldCredential(end) {
		end++
	}
	return end
}

// writeHunks writes the runs of one file, and reports whether it had to mask a line.
func writeHunks(out *strings.Builder, before, after version, runs []run) (masked bool) {
	// shift is how much further down a line stands in the new version.
	shift := 0
	for len(runs) > 0 {
		count := 1
		for count < len(runs) && before.contextEnd(runs[count-1]) >= before.contextStart(runs[count]) {
			count++
		}
		start := before.contextStart(runs[0])
		end := before.contextEnd(runs[count-1])
		newStart := start + shift
		var body hunk
		done := start
		for _, r := range runs[:count] {
			body.add(" ", before, done, r.start)
			body.add("-", before, r.start, r.end)
			body.add("+", after, r.start+shift, r.start+shift+r.added)
			done = r.end
			shift += r.added - (r.end - r.start)
		}
		body.add(" ", before, done, end)

		newRange := lineRange(newStart, end+shift-newStart)
		if body.maskedNewLine && !body.maskedOldLine {
			// git would apply this hunk and write the mask into the file. It refuses one without a range.
			newRange = redact.Mask
		}
		fmt.Fprintf(out, "@@ -%s +%s @@\n%s", lineRange(start, end-start), newRange, &body.text)
		masked = masked || body.maskedNewLine || body.maskedOldLine
		runs = runs[count:]
	}
	return masked
}

func lineRange(start, length int) string {
	if length == 0 {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, length)
}

// hunk is the text under one @@ line.
type hunk struct {
	text                         strings.Builder
	maskedOldLine, maskedNewLine bool
}

func (h *hunk) add(sign string, from version, start, end int) {
	for i := start; i < end; i++ {
		line := from.Masked(i)
		switch {
		case line == from.lines[i]:
		case sign == "+":
			h.maskedNewLine = true
		default:
			h.maskedOldLine = true
		}
		h.text.WriteString(sign + line)
		if !strings.HasSuffix(line, "\n") {
			h.text.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
