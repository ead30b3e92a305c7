package incident

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

const footer = "Close this and the fix will not be offered again. Push a commit and syncmend leaves the branch to you."

// footerRoom is kept free in a body for the footer and its references.
const footerRoom = 1 << 10

// issueLine matches the references before the footer.
var issueLine = regexp.MustCompile(`(?m)^(For #\d+(, #\d+)*\. )?` + regexp.QuoteMeta(footer))

func title(finding *model.Finding) string {
	what := finding.Rule
	if hasPatch(finding) {
		what = cmp.Or(finding.Fix.Summary, "repair "+finding.Rule)
	}
	return plainLine(finding.App+": "+what, maxTitle)
}

// title is that of the pull request, and the subject of its commit.
func (r *run) title(finding *model.Finding) string {
	return strings.TrimSpace(strings.TrimSpace(r.PullRequests.Prefix) + " " + title(finding))
}

// pullBody puts first what a reader needs to decide, and to finish the repair.
func (r *run) pullBody(ctx context.Context, finding *model.Finding, m marker, remark string) string {
	fix := finding.Fix
	p := r.newPage(r.head)
	p.Limit = min(p.Limit, forge.MaxBody-len(m.String())-footerRoom)
	p.explain = func(finding *model.Finding) string { return r.explain(ctx, finding) }
	p.cause(finding)
	p.changes(fix)
	p.afterMerge(fix)
	p.order(finding)
	p.reach(finding)
	p.list("Checked at "+code(shortSHA(r.Commit)), mapped(fix.Checked, escaped))
	p.list("Not checked", mapped(fix.NotChecked, escaped))
	p.list("Assumed", mapped(finding.Assumptions, escaped))
	p.explanation(finding)
	p.field("Note", remark)
	return m.String() + "\n" + p.String() + "\n---\n" + closing(m.Issues) + "\n"
}

// closing refers to the issues with a word that doesn't close them: the app is not well until it has synced.
func closing(issues []int) string {
	if len(issues) == 0 {
		return footer
	}
	return "For " + strings.Join(mapped(issues, func(n int) string { return fmt.Sprintf("#%d", n) }), ", ") + ". " + footer
}

// withIssues rewrites the references alone, and so keeps what people have added to the body.
func withIssues(body string, issues []int) string {
	lines := issueLine.FindAllStringIndex(body, -1)
	if len(lines) == 0 {
		return body
	}
	last := lines[len(lines)-1]
	return body[:last[0]] + closing(issues) + body[last[1]:]
}

func (p *page) cause(finding *model.Finding) {
	cause := fmt.Sprintf("**%s** %s", escaped(sentence(finding.Message)), p.place(finding.Location))
	if finding.Effect != "" {
		cause += "\nOn a cold boot: " + escaped(sentence(finding.Effect))
	}
	p.Add("%s", cause)
	labels := fmt.Sprintf("Rule %s, verdict %s.", code(finding.Rule), code(string(finding.Verdict)))
	if finding.Basis == model.Observed {
		p.Add("%s **Observed:** what Argo CD reports confirms it.", labels)
	} else {
		p.Add("%s **Inferred** from the repo: no error text confirms it.", labels)
	}
	p.fence("text", text.Shorten(strings.Join(finding.Evidence, "\n"), maxText))
}

func (p *page) changes(fix *model.Fix) {
	rows := [][]string{{"File", "Change"}}
	for _, change := range fix.Changes {
		where := p.place(change.Location)
		createsFile := func(edit model.Edit) bool { return edit.Path == change.File && edit.Before == nil }
		if slices.ContainsFunc(fix.Edits, createsFile) {
			where = code(change.File) + " (new)"
		}
		rows = append(rows, []string{where, escaped(change.What)})
	}
	if len(rows) > 1 {
		p.table(rows)
	}
}

func (p *page) afterMerge(fix *model.Fix) {
	for i, action := range fix.AfterMerge[:min(len(fix.AfterMerge), maxRows)] {
		if i == 0 {
			p.Add("#### After merging")
		}
		p.Add("%s", escaped(action.Why))
		p.fence("sh", action.Command)
	}
	p.More(len(fix.AfterMerge) - maxRows)
}

func (p *page) reach(finding *model.Finding) {
	reached := mapped(finding.Fix.Reach, func(app model.Reached) string {
		name := code(app.App)
		if app.World != finding.World {
			name += " in " + code(app.World)
		}
		if app.Cluster != "" && app.Cluster != argo.InCluster {
			name += " on " + code(app.Cluster)
		}
		return name
	})
	p.Add("#### Reach and checks")
	if len(reached) > 0 {
		p.Add("**Changes:** %s.", listNames(reached, maxRows))
	}
	if len(finding.Affects) > 0 {
		p.Add("**Also held up by the fault:** %s.", listNames(mapped(finding.Affects, code), maxNames))
	}
	p.list("Side effects", mapped(finding.Fix.SideEffects, escaped))
	if finding.Fix.DiffMasked {
		p.field("Note", "The change is at or next to a credential. syncmend masks it in its own diffs, "+
			"but the commit's diff shows the file as it is.")
	}
}

func (p *page) explanation(finding *model.Finding) {
	if p.explain == nil {
		return
	}
	if paragraph := p.explain(finding); paragraph != "" {
		p.Add("> **Written by a language model, and not checked.** %s", escaped(paragraph))
	}
}
