package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// style is an ANSI graphic rendition.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func verdictStyle(verdict model.Verdict) style {
	switch verdict {
	case model.Blocks:
		return red
	case model.Heals:
		return cyan
	default:
		return yellow
	}
}

// textWriter passes all foreign text through paint, which escapes it.
type textWriter struct {
	*outline
	opts    Options
	secrets redact.Known
	out     strings.Builder
}

func asText(report *model.Report, opts Options) string {
	t := &textWriter{outline: newOutline(report, opts.Verbose), opts: opts, secrets: report.Secrets}
	t.triage()
	for _, finding := range t.detailed {
		t.finding(finding)
		t.line()
	}
	t.raceGroups(model.Latches)
	t.raceGroups(model.Heals)
	t.brokenApps()
	t.unseenApps()
	t.notes()
	t.line(t.paint(bold, t.summary()))
	if len(t.detailed) < len(report.Findings) {
		t.line(t.paint(faint, "--verbose shows every finding in full, and --app NAME those of one app."))
	}
	return t.out.String()
}

func (t *textWriter) paint(s style, text string) string {
	text = escape.Terminal(text)
	if !t.opts.Color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t *textWriter) line(parts ...string) {
	t.out.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

// field writes a labelled line for each text that isn't empty.
func (t *textWriter) field(label string, texts ...string) {
	for _, text := range texts {
		if text != "" {
			t.line("  ", t.paint(faint, label+":"), " ", t.paint(plain, text))
		}
	}
}

// at starts a line with a location in the form that editors jump to.
func at(location model.Location) string {
	if location.File == "" {
		return ""
	}
	return location.String() + ": "
}

func (t *textWriter) finding(f *model.Finding) {
	t.line(t.paint(bold, at(f.Location)), t.paint(verdictStyle(f.Verdict), string(f.Verdict)), ": ",
		t.paint(bold, f.Message), " ", t.paint(faint, "["+f.Rule+"]"))
	t.snippet(f.Location, verdictStyle(f.Verdict))
	t.field("app", t.about(f))
	if f.Dormant {
		t.field("not the cause", dormantNote)
	}
	t.chain(f)
	t.field("on a cold boot", f.Effect)
	if f.Cause && f.Basis == model.Inferred && f.Verdict.Strength() > 0 {
		t.field("basis", "inferred from the repo; it fits the evidence, but no error text confirms it")
	}
	t.field("evidence", f.Evidence...)
	t.field("assumes", f.Assumptions...)
	t.field("written by a language model, and not checked", f.Explanation)
	if f.Fix != nil {
		t.fix(f.Fix)
	}
}

func (t *textWriter) snippet(location model.Location, marker style) {
	quoted, ok := quoteLine(t.opts.Tree, location, t.secrets)
	if !ok {
		return
	}
	number := fmt.Sprintf("%4d", location.Line)
	t.line(t.paint(faint, number+" | "), t.paint(plain, quoted))
	indent, marks := underline(escape.Terminal(quoted))
	t.line(t.paint(faint, strings.Repeat(" ", len(number))+" | "), indent, t.paint(marker, marks))
}

func (t *textWriter) chain(f *model.Finding) {
	if len(f.Chain) < 2 {
		return
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for i, link := range f.Chain {
		name := link.Kind + " " + link.Name
		if link.App != "" && link.App != f.App {
			name += " (app " + link.App + ")"
		}
		if i > 0 {
			name = "needs " + name
		}
		fmt.Fprintf(columns, "%s\t%s\t%s\n", escape.Terminal(name), escape.Terminal(link.Step),
			escape.Terminal(locationOf(link).String()))
	}
	_ = columns.Flush() // a strings.Builder never fails
	t.line("  ", t.paint(faint, "chain:"))
	for _, row := range lines(table.String()) {
		t.line("    ", row)
	}
}

func (t *textWriter) fix(fix *model.Fix) {
	if fix.State == model.Patch {
		t.line("  ", t.paint(green, "fix:"), " ", t.paint(bold, fix.Summary))
	}
	t.block(fix.Diff)
	t.field("note", MaskedDiffNote(fix))
	t.field("advice", fix.Advice)
	t.block(fix.Snippet)
	t.field("reaches", t.reach(fix))
	t.field("side effect", fix.SideEffects...)
	for _, action := range fix.AfterMerge {
		t.field("after merging", action.Why)
		if action.Command != "" {
			t.line("    $ ", t.paint(cyan, action.Command))
		}
	}
	t.field("checked", fix.Checked...)
	t.field("not checked", fix.NotChecked...)
}

// block writes a diff or a piece of YAML.
func (t *textWriter) block(text string) {
	if text == "" {
		return
	}
	for _, line := range lines(text) {
		colour := plain
		if isDiff(text) {
			colour = diffStyle(line)
		}
		t.line("    ", t.paint(colour, line))
	}
}

func isDiff(text string) bool {
	return strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "diff ")
}

func diffStyle(line string) style {
	switch {
	case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "@@"),
		strings.HasPrefix(line, "diff "):
		return faint
	case strings.HasPrefix(line, "+"):
		return green
	case strings.HasPrefix(line, "-"):
		return red
	default:
		return plain
	}
}

func (t *textWriter) raceGroups(verdict model.Verdict) {
	section(t, verdictStyle(verdict), raceTitle(verdict), t.races[verdict], func(g group[*model.Finding]) {
		t.line("  waiting for ", t.paint(bold, g.key), ": ", t.paint(plain, t.waiters(g.items)), " ",
			t.paint(faint, "["+rulesOf(g.items)+"]"))
		if first := g.items[0]; verdict == model.Latches {
			t.line("    ", t.paint(faint, at(first.Location)+first.Message))
		}
	})
}

// brokenApps is never cut short, since Argo CD fails on each of them too.
func (t *textWriter) brokenApps() {
	if len(t.broken) == 0 {
		return
	}
	t.line(t.paint(red, "Broken: these don't render"))
	for _, g := range t.broken {
		t.line("  ", t.paint(bold, t.names(g.items)), ": ", t.paint(plain, g.key))
	}
	t.line()
}

func (t *textWriter) unseenApps() {
	section(t, yellow, "Not seen in full: a fault may hide in these", t.unseen, func(g group[model.AppReport]) {
		t.line("  ", t.paint(bold, t.names(g.items)), ": ", t.paint(plain, g.key))
	})
}

func (t *textWriter) notes() {
	section(t, cyan, "Notes", t.report.Notes, func(note model.Note) { t.line("  ", t.paint(plain, noteText(note))) })
}

func noteText(note model.Note) string {
	text := note.Message
	if note.App != "" {
		text = note.App + ": " + text
	}
	if note.Location != nil {
		text = at(*note.Location) + text
	}
	return text
}

func section[T any](t *textWriter, colour style, title string, rows []T, write func(T)) {
	if len(rows) == 0 {
		return
	}
	t.line(t.paint(colour, title))
	shown, more := firstRows(t.outline, rows)
	for _, row := range shown {
		write(row)
	}
	if more > 0 {
		t.line("  ", t.paint(faint, fmt.Sprintf("and %d more (--verbose)", more)))
	}
	t.line()
}
