package incident

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/report"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// How much of one thing is shown.
const (
	maxTitle = 120
	maxText  = 1500
	maxFence = 16 << 10
	maxRows  = 20
	maxNames = 8
	// maxPage leaves room in a body for the marker, and for a footer that is never dropped.
	maxPage = forge.MaxBody - 24<<10
)

// activeInCommits matches the start of what GitHub acts on in a title or a commit message: mentions, references,
// and orders such as [skip ci].
var activeInCommits = regexp.MustCompile(`(?i)@|#\d|gh-\d|://|\[\w|<!`)

// page builds Markdown from blocks. All text from outside reaches it through escaped, code or fence.
type page struct {
	report.Blocks
	links          forge.Links
	commit, folder string
	// explain may be nil.
	explain func(*model.Finding) string
}

func (r *run) newPage(commit string) *page {
	return &page{Blocks: report.Blocks{Limit: maxPage}, links: r.repo.Links, commit: commit, folder: r.Folder}
}

func (p *page) String() string {
	out := p.Blocks.String()
	if p.Incomplete {
		out += "\nParts are left out to fit GitHub's size limit. `syncmend fix` prints everything.\n"
	}
	return out
}

func (p *page) field(label, value string) { p.Field(label, escaped(value)) }

// list takes items that are already escaped.
func (p *page) list(label string, items []string) {
	switch len(items) {
	case 0:
	case 1:
		p.Field(label, items[0])
	default:
		p.Add("**%s:**\n- %s", label, strings.Join(items[:min(len(items), maxRows)], "\n- "))
		p.More(len(items) - maxRows)
	}
}

// table takes cells that are already escaped. The first row is the head.
func (p *page) table(rows [][]string) {
	head, body := rows[0], rows[1:]
	p.Table(head, body[:min(len(body), maxRows)])
	p.More(len(body) - maxRows)
}

func (p *page) fence(language, content string) {
	p.Fence(language, text.Shorten(content, maxFence))
	if len(content) > maxFence {
		p.Incomplete = true
	}
}

// link makes escaped text a link to a line.
func (p *page) link(label string, at model.Location) string {
	if at.File == "" {
		return label
	}
	return "[" + label + "](" + p.links.Line(p.commit, path.Join(p.folder, at.File), at.Line) + ")"
}

func (p *page) place(at model.Location) string {
	if at.File == "" {
		return ""
	}
	return p.link(code(model.Location{File: path.Join(p.folder, at.File), Line: at.Line}.String()), at)
}

func escaped(value string) string { return escape.Markdown(text.Shorten(value, maxText)) }

func code(value string) string { return escape.Code(text.Shorten(value, maxText)) }

// plainLine makes text one line for a title or a commit message, which are not Markdown.
func plainLine(value string, limit int) string {
	return text.Shorten(activeInCommits.ReplaceAllStringFunc(escape.Terminal(value), func(match string) string {
		return match[:1] + "\u200b" + match[1:]
	}), limit)
}

func sentence(value string) string { return strings.TrimRight(value, ". \n") + "." }

func listNames(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

func mapped[T any](items []T, convert func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
