package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

const dormantNote = "the running cluster is past this; it is a risk for the next rebuild"

// maxCauseWidth bounds a cause in the table. The finding below has it in full.
const maxCauseWidth = 70

// A triageRow is one cause, with the apps that it stops and what to do next.
type triageRow struct {
	cause, apps string
	// next is a command if isCommand is set, and otherwise a few words.
	next      string
	isCommand bool
}

// triageRows is empty unless several apps are stuck.
func (o *outline) triageRows() []triageRow {
	var rows []triageRow
	var stuck []string
	for _, f := range o.report.Findings {
		if !f.Cause {
			continue
		}
		apps := append([]string{f.App}, f.Affects...)
		// What an ordering fault affects is worked out for a cold boot, and need not be stuck now.
		if stuck = append(stuck, f.App); f.Effect == "" {
			stuck = append(stuck, f.Affects...)
		}
		row := triageRow{cause: text.Shorten(f.Message, maxCauseWidth), apps: o.list(apps), next: f.Next}
		switch {
		case patched(f) || (f.Actionable && f.Fix == nil):
			row.next = "apply the patch, with fix --write or --pr"
		case f.Next != "":
			row.isCommand = true
		case f.Location.File != "":
			row.next = "see the advice on " + f.Location.String()
		default:
			row.next = "see the advice"
		}
		rows = append(rows, row)
	}
	slices.Sort(stuck)
	if len(slices.Compact(stuck)) < 2 {
		return nil
	}
	return rows
}

func (t *textWriter) triage() {
	rows := t.triageRows()
	if rows == nil {
		return
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "CAUSE\tAPPS\tNEXT")
	cell := func(words string) string { return strings.ReplaceAll(escape.Terminal(words), "\t", " ") }
	for _, row := range rows {
		fmt.Fprintf(columns, "%s\t%s\t%s\n", cell(row.cause), cell(row.apps), cell(row.next))
	}
	_ = columns.Flush() // a strings.Builder never fails
	written := lines(table.String())
	t.line(t.paint(bold, written[0]))
	for _, row := range written[1:] {
		t.line(row)
	}
	t.line()
}

func (m *markdownWriter) triage() {
	var cells [][]string
	for _, row := range m.triageRows() {
		next := escape.Markdown(row.next)
		if row.isCommand {
			next = escape.Code(row.next)
		}
		cells = append(cells, []string{escape.Markdown(row.cause), escape.Markdown(row.apps), next})
	}
	if cells != nil {
		m.Table([]string{"Cause", "Apps", "Next"}, cells)
	}
}
