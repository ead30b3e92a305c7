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
	// Broken are the apps that no longer render, and the files that no longer yield their apps.
	Broken []model.AppReport
	// Report is the head's, narrowed to those two.
	Report   *model.Report
	Markdown string
	Warnings []string

	// suggested are those of Added whose patch is offered as a suggested change.
	suggested []*model.Finding
}

// Faults counts what fails the check.
func (c *CheckResult) Faults() int { return len(c.Added) + len(c.Broken) }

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
		body: func() string { return check.Markdown }, editOnly: check.Faults() == 0,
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
		if finding.Actionable && isAdded(finding, base) {
			check.Added = append(check.Added, finding)
		}
	}
	check.Report = &model.Report{Schema: head.Schema, Findings: check.Added}
	for _, app := range head.Apps {
		broken := app.Broken && !wasBroken(app, base)
		if broken {
			check.Broken = append(check.Broken, app)
		}
		inApp := func(f *model.Finding) bool { return f.App == app.Name && f.World == app.World }
		if broken || slices.ContainsFunc(check.Added, inApp) {
			check.Report.Apps = append(check.Report.Apps, app)
		}
	}
	check.Broken = append(check.Broken, brokenFiles(base, head)...)
	return check
}

func isAdded(finding *model.Finding, base *model.Report) bool {
	isRefusal := finding.Verdict == model.NotOrdering
	known := slices.DeleteFunc(slices.Clone(base.Findings), func(old *model.Finding) bool {
		wasOnlyARisk := isRefusal && !old.Actionable && !old.Baselined
		return !sameFault(old, finding) || old.Verdict.Strength() < finding.Verdict.Strength() || wasOnlyARisk
	})
	isNew := func(id string) bool {
		return !slices.ContainsFunc(known, func(old *model.Finding) bool { return hasID(old, id) })
	}
	// One finding may stand for the same mistake in several objects, of which the base has only some.
	hasSpread := isRefusal && len(finding.Also) > 0 && slices.ContainsFunc(idsOf(finding), isNew)
	return len(known) == 0 || hasSpread
}

// wasBroken takes any app of the name if the base lacks the world, since a change may rename that.
func wasBroken(app model.AppReport, base *model.Report) bool {
	hasWorld := slices.ContainsFunc(base.Apps, func(old model.AppReport) bool { return old.World == app.World })
	return slices.ContainsFunc(base.Apps, func(old model.AppReport) bool {
		return old.Broken && old.Name == app.Name && (old.World == app.World || !hasWorld)
	})
}

// brokenFiles lists the Applications that no longer parse and the sets that no longer expand. Their apps are not
// broken, but gone.
func brokenFiles(base, head *model.Report) []model.AppReport {
	remains := map[string]bool{}
	for _, app := range head.Apps {
		remains[app.Name] = true
	}
	if !slices.ContainsFunc(base.Apps, func(app model.AppReport) bool { return !remains[app.Name] }) {
		return nil // a file that yielded nothing before may be another tool's template
	}
	var files []model.AppReport
	for _, note := range head.Notes {
		if !note.Broken || note.Location == nil {
			continue
		}
		isOfSameFile := func(old model.Note) bool {
			return old.Broken && old.Location != nil && old.Location.File == note.Location.File
		}
		if !slices.ContainsFunc(base.Notes, isOfSameFile) {
			files = append(files, model.AppReport{Name: note.Location.String(), Reason: note.Message, Broken: true})
		}
	}
	return files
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
	if check.Faults() == 0 {
		p.Add("This pull request adds no fault that syncmend can see.")
	} else {
		p.Add("**This pull request adds %s.**", text.Count(check.Faults(), "fault"))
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
	p.broken("No longer renders", check)
	return p.String()
}

func (p *page) broken(heading string, check *CheckResult) {
	p.list(heading, mapped(check.Broken, func(app model.AppReport) string {
		return code(app.Name) + ": " + escaped(app.Reason)
	}))
}

func (p *page) step(link model.Link) string {
	name := p.link(code(link.Kind+" "+link.Name), model.Location{File: link.File, Line: link.Line})
	if link.Step == "" {
		return name
	}
	return name + " (" + escaped(link.Step) + ")"
}
