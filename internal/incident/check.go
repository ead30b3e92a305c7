package incident

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/report"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// CheckResult is what a pull request adds.
type CheckResult struct {
	// Added are the faults, at the level that fails a scan, that the base doesn't have.
	Added []*model.Finding
	// Broken are the apps that no longer render.
	Broken []model.AppReport
	// Report is the head's, narrowed to those two.
	Report   *model.Report
	Markdown string
	Warnings []string
}

// Check compares the reports of a pull request's base and head, and keeps one comment on it while it adds a fault.
// A base without any Application has a nil report. Bot.Commit is the head, and Diagnose is not used.
// The result is never nil.
func (b Bot) Check(ctx context.Context, number int, base, head *model.Report) (*CheckResult, error) {
	check, result := compare(base, head), &Result{}
	r, err := b.start(ctx, result)
	if err != nil {
		return check, err
	}
	check.Markdown = r.newPage(r.Commit).check(check)
	err = r.unlessClosedToUs(number, r.post(ctx, comment{
		number: number, kind: checkComment, gist: r.newPage("").check(check),
		body: func() string { return check.Markdown }, editOnly: len(check.Added)+len(check.Broken) == 0,
	}))
	if reason := remedy(err); reason != "" {
		r.warn("The pull request got no comment. %s", reason)
		err = nil
	}
	check.Warnings = result.Warnings
	return check, err
}

func compare(base, head *model.Report) *CheckResult {
	base, head = cmp.Or(base, &model.Report{}), cmp.Or(head, &model.Report{Schema: 1})
	check := &CheckResult{}
	for _, finding := range head.Findings {
		if finding.Actionable && !slices.ContainsFunc(base.Findings, func(old *model.Finding) bool {
			return sameFault(old, finding) && old.Verdict.Strength() >= finding.Verdict.Strength()
		}) {
			check.Added = append(check.Added, finding)
		}
	}
	check.Report = &model.Report{Schema: head.Schema, Findings: check.Added}
	for _, app := range head.Apps {
		broken := app.Broken && !slices.ContainsFunc(base.Apps, func(old model.AppReport) bool { return old.Name == app.Name && old.Broken })
		if broken {
			check.Broken = append(check.Broken, app)
		}
		if broken || slices.ContainsFunc(check.Added, func(f *model.Finding) bool { return f.App == app.Name && f.World == app.World }) {
			check.Report.Apps = append(check.Report.Apps, app)
		}
	}
	return check
}

// sameFault also knows a fault whose files were moved, which changes its id.
func sameFault(a, b *model.Finding) bool {
	return a.ID == b.ID || a.Rule == b.Rule && a.App == b.App && a.World == b.World && len(a.Chain) > 0 &&
		slices.EqualFunc(a.Chain, b.Chain, func(a, b model.Link) bool { return a.Kind == b.Kind && a.Name == b.Name })
}

func (p *page) check(check *CheckResult) string {
	if len(check.Added) == 0 {
		p.Add("This pull request adds no ordering fault that syncmend can see.")
	} else {
		p.Add("**This pull request adds %s.**", report.Count(len(check.Added), "ordering fault"))
	}
	for _, finding := range check.Added[:min(len(check.Added), maxRows)] {
		p.Add("### %s", text(finding.App+": "+finding.Rule))
		p.cause(finding)
		if len(finding.Chain) > 1 {
			p.Add("%s", strings.Join(mapped(finding.Chain, p.step), " needs "))
		}
		if finding.Fix != nil {
			p.field("Fix", finding.Fix.Summary)
			p.fence("diff", redact.Diff(finding.Fix.Diff))
			p.field("Advice", finding.Fix.Advice)
			p.fence("", finding.Fix.Snippet)
		}
	}
	p.More(len(check.Added) - maxRows)
	p.list("No longer renders, and so was not checked", mapped(check.Broken, func(app model.AppReport) string {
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
