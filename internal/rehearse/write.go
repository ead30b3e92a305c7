package rehearse

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// longestList is how many entries of a list the text shows. The JSON has them all.
const longestList = 8

// WriteText writes a result for a terminal.
func (r *Result) WriteText(w io.Writer) error {
	var out strings.Builder
	line := func(indent int, words string) {
		out.WriteString(strings.Repeat("  ", indent) + escape.Terminal(strings.Join(strings.Fields(words), " ")) + "\n")
	}
	list := func(indent int, entries []string) {
		for _, entry := range entries[:min(len(entries), longestList)] {
			line(indent, entry)
		}
		if more := len(entries) - longestList; more > 0 {
			line(indent, fmt.Sprintf("and %d more", more))
		}
	}
	section := func(title string, entries []string) {
		if len(entries) > 0 {
			line(0, "")
			line(0, title)
			list(1, entries)
		}
	}
	line(0, r.headline())
	line(0, "")
	for _, app := range r.Apps {
		line(0, app.Name+": "+app.state())
		if !app.Settled && app.Message != "" {
			line(1, text.Shorten(app.Message, 600))
		}
		list(1, app.Details)
	}
	for _, finding := range r.Findings {
		line(0, "")
		line(0, "Cause: "+causeOf(finding))
		if fix := finding.Fix; fix != nil {
			list(1, fixOf(fix))
			for diffLine := range strings.Lines(fix.Diff) {
				out.WriteString("    " + escape.Terminal(strings.TrimSuffix(diffLine, "\n")) + "\n")
			}
		}
	}
	section("Booted with the patches to:", r.Patched)
	section("Not rendered by Argo CD:", r.StandIns)
	section("Assumed to be there:", r.Assumed)
	section("Left out:", r.LeftOut)
	line(0, "")
	line(0, "No container ran. Imitated: "+cmp.Or(strings.Join(r.Imitated, ", "), "nothing")+".")
	if !r.PrivateNetwork {
		line(0, "This machine allows no network namespace, so the processes listened on its own ports.")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func causeOf(finding *model.Finding) string {
	cause := finding.Message + " [" + finding.Rule + "]"
	if finding.Location.File == "" {
		return cause
	}
	return finding.Location.String() + ": " + cause
}

func fixOf(fix *model.Fix) []string {
	var lines []string
	if fix.Advice != "" {
		lines = append(lines, "advice: "+fix.Advice)
	}
	if fix.State == model.Patch {
		lines = append(lines, "fix, not yet rehearsed: "+fix.Summary)
	}
	return lines
}

func (r *Result) headline() string {
	settled := 0
	for _, app := range r.Apps {
		if app.Settled {
			settled++
		}
	}
	count := fmt.Sprintf("on Argo CD %s: %d of %s settled", r.ArgoCD, settled, text.Count(len(r.Apps), "app"))
	model := "The model foretold that."
	if !r.Agrees {
		model = "The model didn't foretell that."
	}
	switch r.Outcome {
	case judge.Converged:
		return "Converged " + count + ". " + model
	case judge.Stuck:
		return "Stuck " + count + ". " + model
	default:
		return "Undecided " + count + ", but " + r.Reason + "."
	}
}

func (a App) state() string {
	if a.Sync == "" {
		return "no status"
	}
	state := fmt.Sprintf("%s, %s", a.Sync, a.Health)
	if !a.Settled && a.Phase != "" {
		state += ", operation " + string(a.Phase)
	}
	return state
}
