package incident

import (
	"context"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/report"
)

// CheckResult is what a pull request adds.
type CheckResult struct {
	// Added are the faults, at the level that fails a scan, that the base doesn't have.
	Added []*model.Finding
	// Report is the head's, narrowed to Added and to the apps that the pull request breaks.
	Report   *model.Report
	Markdown string
	Warnings []string
}

// Check compares the reports of a pull request's base and head, and keeps one comment on it while it adds a fault.
// A base without any Application has a nil report. Bot.Commit is the head, and Diagnose is not used.
// The result is never nil.
func (b Bot) Check(ctx context.Context, number int, base, head *model.Report) (*CheckResult, error) {
	narrowed := added(base, head)
	check := &CheckResult{Added: narrowed.Findings, Report: narrowed}
	result := &Result{}
	r, err := b.start(ctx, result)
	if err != nil {
		return check, err
	}
	check.Markdown = r.newPage(r.Commit).check(narrowed)
	err = r.unlessClosedToUs(number, r.post(ctx, comment{
		number: number, kind: checkComment, gist: r.newPage("").check(narrowed),
		body: func() string { return check.Markdown }, editOnly: len(narrowed.Findings)+len(narrowed.Apps) == 0,
	}))
	if reason := remedy(err); reason != "" {
		r.warn("The pull request got no comment. %s", reason)
		err = nil
	}
	check.Warnings = result.Warnings
	return check, err
}

func added(base, head *model.Report) *model.Report {
	if base == nil {
		base = &model.Report{}
	}
	if head == nil {
		head = &model.Report{Schema: base.Schema}
	}
	narrowed := &model.Report{Schema: head.Schema}
	for _, finding := range head.Findings {
		if finding.Actionable && !slices.ContainsFunc(base.Findings, func(old *model.Finding) bool {
			return old.ID == finding.ID && old.Verdict.Strength() >= finding.Verdict.Strength()
		}) {
			narrowed.Findings = append(narrowed.Findings, finding)
		}
	}
	for _, app := range head.Apps {
		if app.Broken && !slices.ContainsFunc(base.Apps, func(old model.AppReport) bool { return old.Name == app.Name && old.Broken }) {
			narrowed.Apps = append(narrowed.Apps, app)
		}
	}
	return narrowed
}

func (p *page) check(added *model.Report) string {
	if len(added.Findings) == 0 {
		p.add("This pull request adds no ordering fault that syncmend can see.")
	} else {
		p.add("**This pull request adds %s.**", report.Count(len(added.Findings), "ordering fault"))
	}
	for _, finding := range added.Findings[:min(len(added.Findings), maxRows)] {
		p.add("### %s", text(finding.App+": "+finding.Rule))
		p.cause(finding)
		if len(finding.Chain) > 1 {
			p.add("%s", strings.Join(mapped(finding.Chain, p.step), " needs "))
		}
		if finding.Fix != nil {
			p.field("Fix", finding.Fix.Summary)
			p.fence("diff", finding.Fix.Diff)
			p.field("Advice", finding.Fix.Advice)
			p.fence("", finding.Fix.Snippet)
		}
	}
	p.more(len(added.Findings) - maxRows)
	p.list("No longer renders, and so was not checked", mapped(added.Apps, func(app model.AppReport) string {
		return code(app.Name) + ": " + text(app.Reason)
	}))
	return p.String()
}

func (p *page) step(link model.Link) string {
	name := p.link(code(link.Kind+" "+link.Name), model.Location{File: link.File, Line: link.Line})
	if link.Step == "" {
		return name
	}
	return name + " (" + text(link.Step) + ")"
}
