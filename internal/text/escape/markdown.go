package escape

import (
	"regexp"
	"strings"
)

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]|~$]")
	// blockStart matches what opens a list, a heading or a rule at the start of a line.
	blockStart = regexp.MustCompile(`^(\d*)([-+=#.)])`)
	// linkable matches the two halves of what GitHub turns into a mention, a reference, a link or an emoji.
	linkable   = regexp.MustCompile(`(?i)@|#\d|gh-\d|://|www\.|:[\w+\\-]+:`)
	backticks  = regexp.MustCompile("`+")
	ourMarker  = regexp.MustCompile(`(?i)<(!--\s*syncmend)`)
	notInfoTag = regexp.MustCompile(`[^\w+-]`)
)

// Markdown makes text one line of plain GitHub Markdown, also in a table cell: no markup, HTML, link or mention.
func Markdown(text string) string {
	text = markup.ReplaceAllString(strings.TrimSpace(oneLine(text)), `\$0`)
	text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	// GitHub links after it has parsed the Markdown, so a backslash is no help here; a zero-width space is.
	text = linkable.ReplaceAllStringFunc(text, func(match string) string { return match[:1] + "&#8203;" + match[1:] })
	if start := blockStart.FindStringSubmatch(text); start != nil && (start[1] == "" || strings.Contains(".)", start[2])) {
		return start[1] + `\` + text[len(start[1]):]
	}
	return text
}

// Code makes text an inline code span, backticks included, that is also safe in a table cell.
func Code(text string) string {
	// A table splits cells before it reads code spans, and outside a table a backslash would show: use a look-alike.
	text = strings.ReplaceAll(unmarked(oneLine(text)), "|", "\u2223")
	if text == "" || strings.Contains(text, "`") {
		text = " " + text + " "
	}
	fence := fenceFor(text, 1)
	return fence + text + fence
}

// Fence makes text a fenced code block, ending in a line break, that nothing in it can close.
// It must be written at the start of a line.
func Fence(lang, text string) string {
	text = unmarked(visible(strings.ReplaceAll(text, "\r\n", "\n")))
	fence := fenceFor(text, 3)
	return fence + notInfoTag.ReplaceAllString(lang, "") + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}

func fenceFor(text string, length int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}

// unmarked breaks the comment by which syncmend knows its own pull requests, which is searched for in the raw text.
func unmarked(text string) string { return ourMarker.ReplaceAllString(text, "<\u200b$1") }
