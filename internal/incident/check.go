package incident

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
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

	// suggested are those of Added whose patch is offered as a suggested change.
	suggested []*model.Finding
}

// Check compares the reports of a change's base and of its result. It keeps one comment on a pull request while that
// adds a fault, suggests the patches that fit, and reports to Bot.Checks. A base without any Application has a nil
// report. Diagnose is not used. The result is never nil.
func (b Bot) Check(ctx context.Context, change Change, base, head *model.Report) (*CheckResult, error) {
	check, result := compare(base, head), &Result{}
	b.Commit = cmp.Or(change.After, b.Commit)
	r, err := b.start(ctx, result)
	if err != nil {
		return check, err
	}
	check.Markdown = r.newPage(r.Commit).check(check)
	err = r.reportCheck(ctx, change, check)
	if err == nil && change.Number != 0 {
		err = r.tellAuthor(ctx, change, check)
	}
	check.Warnings = result.Warnings
	return check, err
}

func (r *run) tellAuthor(ctx context.Context, change Change, check *CheckResult) error {
	err := r.warnIfClosed(change.Number, r.post(ctx, comment{
		number: change.Number, kind: checkComment, stableText: r.newPage("").check(check),
		body: func() string { return check.Markdown }, editOnly: len(check.Added)+len(check.Broken) == 0,
	}))
	if reason := remedy(err); reason != "" {
		r.warn("The pull request got no comment. %s", reason)
		return nil
	} else if err != nil {
		return err
	}
	return r.suggestChanges(ctx, change, check)
}

func compare(base, head *model.Report) *CheckResult {
	base, head = cmp.Or(base, &model.Report{}), cmp.Or(head, &model.Report{Schema: 1})
	check := &CheckResult{}
	for _, finding := range head.Findings {
		inBase := func(old *model.Finding) bool {
			return sameFault(old, finding) && old.Verdict.Strength() >= finding.Verdict.Strength()
		}
		if finding.Actionable && !slices.ContainsFunc(base.Findings, inBase) {
			check.Added = append(check.Added, finding)
		}
	}
	check.Report = &model.Report{Schema: head.Schema, Findings: check.Added}
	for _, app := range head.Apps {
		wasBroken := func(old model.AppReport) bool { return old.Name == app.Name && old.Broken }
		broken := app.Broken && !slices.ContainsFunc(base.Apps, wasBroken)
		if broken {
			check.Broken = append(check.Broken, app)
		}
		inApp := func(f *model.Finding) bool { return f.App == app.Name && f.World == app.World }
		if broken || slices.ContainsFunc(check.Added, inApp) {
			check.Report.Apps = append(check.Report.Apps, app)
		}
	}
	return check
}

// sameFault also knows a fault whose files were moved, which changes its id.
func sameFault(a, b *model.Finding) bool {
	if slices.ContainsFunc(idsOf(a), func(id string) bool { return hasID(b, id) }) {
		return true
	}
	sameApp := a.App == b.App && a.World == b.World
	sameObject := func(a, b model.Link) bool { return a.Kind == b.Kind && a.Name == b.Name }
	sameChain := len(a.Chain) > 0 && slices.EqualFunc(a.Chain, b.Chain, sameObject)
	return a.Rule == b.Rule && sameApp && sameChain
}

func (p *page) check(check *CheckResult) string {
	if len(check.Added) == 0 {
		p.Add("This pull request adds no fault that syncmend can see.")
	} else {
		p.Add("**This pull request adds %s.**", text.Count(len(check.Added), "fault"))
	}
	for _, finding := range check.Added[:min(len(check.Added), maxRows)] {
		p.Add("### %s", escaped(finding.App+": "+finding.Rule))
		p.cause(finding)
		if len(finding.Chain) > 1 {
			p.Add("%s", strings.Join(mapped(finding.Chain, p.step), " needs "))
		}
		if finding.Fix != nil {
			p.field("Fix", finding.Fix.Summary)
			p.diff(finding.Fix)
			p.field("Advice", finding.Fix.Advice)
			p.fence("", finding.Fix.Snippet)
		}
	}
	p.More(len(check.Added) - maxRows)
	p.list("No longer renders, and so was not checked", mapped(check.Broken, func(app model.AppReport) string {
		return code(app.Name) + ": " + escaped(app.Reason)
	}))
	return p.String()
}

func (p *page) step(link model.Link) string {
	name := p.link(code(link.Kind+" "+link.Name), model.Location{File: link.File, Line: link.Line})
	if link.Step == "" {
		return name
	}
	return name + " (" + escaped(link.Step) + ")"
}
