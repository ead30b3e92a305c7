package report

import (
	"fmt"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

type markdownWriter struct {
	*outline
	Blocks
	linkBase string
}

func asMarkdown(report *model.Report, opts Options) string {
	m := &markdownWriter{outline: newOutline(report, opts.Verbose), linkBase: opts.LinkBase}
	m.Add("**%s**", m.summary())
	m.triage()
	for _, finding := range m.detailed {
		m.finding(finding)
	}
	m.raceGroups(model.Latches)
	m.raceGroups(model.Heals)
	m.apps("Broken: these don't render", m.broken, 0)
	unseen, more := firstRows(m.outline, m.unseen)
	m.apps("Not seen in full: a fault may hide in these", unseen, more)
	m.notes()
	return m.String()
}

func (m *markdownWriter) field(label string, texts ...string) {
	for _, text := range texts {
		m.Field(label, escape.Markdown(text))
	}
}

func (m *markdownWriter) link(location model.Location) string {
	switch {
	case location.File == "":
		return ""
	case m.linkBase == "":
		return escape.Code(location.String())
	default:
		return "[" + escape.Code(location.String()) + "](" + LineURL(m.linkBase, location) + ")"
	}
}

// LineURL returns the address of a line on a forge, given the address of the scanned folder there.
func LineURL(base string, location model.Location) string {
	address := strings.TrimSuffix(base, "/") + "/" + escape.URLPath(location.File)
	if location.Line > 0 {
		address += fmt.Sprintf("#L%d", location.Line)
	}
	return address
}

func (m *markdownWriter) finding(f *model.Finding) {
	m.Add("### %s: %s", f.Verdict, escape.Markdown(f.Message))
	labels := fmt.Sprintf("%s, %s, in app %s", escape.Code(f.Rule), f.Basis, escape.Markdown(m.about(f)))
	m.Add("%s", strings.TrimSpace(m.link(f.Location)+" "+labels))
	if len(f.Chain) > 1 {
		var rows [][]string
		for _, link := range f.Chain {
			rows = append(rows, []string{
				escape.Code(link.Kind + " " + link.Name),
				escape.Markdown(link.App),
				escape.Markdown(link.Step),
				m.link(locationOf(link)),
			})
		}
		m.Table([]string{"Each needs the next", "App", "Applied in", "Where"}, rows)
	}
	if f.Dormant {
		m.field("Not the cause", dormantNote)
	}
	m.field("On a cold boot", f.Effect)
	m.field("Evidence", f.Evidence...)
	m.field("Assumes", f.Assumptions...)
	m.field("Written by a language model, and not checked", f.Explanation)
	if f.Fix != nil {
		m.fix(f.Fix)
	}
}

func (m *markdownWriter) fix(fix *model.Fix) {
	if fix.State == model.Patch {
		m.field("Fix", fix.Summary)
	}
	m.code(fix.Diff)
	m.field("Note", MaskedDiffNote(fix))
	m.field("Advice", fix.Advice)
	m.code(fix.Snippet)
	m.field("Reaches", m.reach(fix))
	m.field("Side effect", fix.SideEffects...)
	for _, action := range fix.AfterMerge {
		m.field("After merging", action.Why)
		m.Fence("sh", action.Command)
	}
	m.field("Checked", fix.Checked...)
	m.field("Not checked", fix.NotChecked...)
}

func (m *markdownWriter) code(text string) {
	if isDiff(text) {
		m.Fence("diff", text)
	} else {
		m.Fence("yaml", text)
	}
}

func (m *markdownWriter) raceGroups(verdict model.Verdict) {
	groups, more := firstRows(m.outline, m.races[verdict])
	if len(groups) == 0 {
		return
	}
	var rows [][]string
	for _, g := range groups {
		first := g.items[0]
		rows = append(rows, []string{escape.Markdown(g.key), escape.Markdown(m.waiters(g.items)),
			escape.Markdown(rulesOf(g.items)),
			m.link(first.Location) + " " + escape.Markdown(first.Message)})
	}
	m.Add("### %s", raceTitle(verdict))
	m.Table([]string{"Provider", "Apps", "Rules", "The first"}, rows)
	m.More(more)
}

func (m *markdownWriter) apps(title string, groups []group[model.AppReport], more int) {
	if len(groups) == 0 {
		return
	}
	var rows [][]string
	for _, g := range groups {
		rows = append(rows, []string{escape.Markdown(m.names(g.items)), escape.Markdown(g.key)})
	}
	m.Add("### %s", title)
	m.Table([]string{"Apps", "Why"}, rows)
	m.More(more)
}

func (m *markdownWriter) notes() {
	notes, more := firstRows(m.outline, m.report.Notes)
	if len(notes) == 0 {
		return
	}
	var items []string
	for _, note := range notes {
		items = append(items, "- "+escape.Markdown(noteText(note)))
	}
	m.Add("### Notes")
	m.Add("%s", strings.Join(items, "\n"))
	m.More(more)
}
