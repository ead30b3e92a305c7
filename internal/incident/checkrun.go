package incident

import (
	"context"
	"errors"
	"path"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// CheckName is the name by which a ruleset requires the check.
const CheckName = "syncmend"

// maxAnnotations bounds the calls for one check.
const maxAnnotations = 200

func (r *run) reportCheck(ctx context.Context, change Change, check *CheckResult) error {
	if r.Checks == nil || r.DryRun {
		return nil
	}
	run := forge.CheckRun{
		Name: CheckName, Commit: change.Head, Attempt: change.Attempt,
		Conclusion: forge.Success, Title: "No new fault", Summary: check.Markdown,
	}
	if check.Faults() > 0 {
		run.Conclusion = forge.Failure
		run.Title = "Adds " + text.Count(check.Faults(), "fault")
	}
	for _, finding := range check.Added[:min(len(check.Added), maxAnnotations)] {
		if finding.Location.File == "" {
			continue
		}
		name := path.Join(r.Folder, finding.Location.File)
		line, err := r.lineInHead(ctx, change, name, finding.Location.Line)
		if err != nil {
			return err
		}
		run.Annotations = append(run.Annotations, forge.Annotation{
			Path: name, Line: line, Title: escape.Terminal(finding.App + ": " + finding.Rule), Message: annotationOf(finding),
		})
	}
	err := r.Checks.ReportCheck(ctx, run)
	if errors.Is(err, forge.ErrForbidden) {
		r.warn("There is no check run: %v.", err) // the permission was taken back a moment ago
		return nil
	}
	return err
}

func annotationOf(finding *model.Finding) string {
	message := escape.Terminal(sentence(finding.Message))
	switch fix := finding.Fix; {
	case hasPatch(finding) && fix.Summary != "":
		message += "\nFix: " + escape.Terminal(sentence(fix.Summary))
	case fix != nil && fix.Advice != "":
		message += "\n" + escape.Terminal(fix.Advice)
	}
	return message
}

// ReportUnchecked concludes a check that could not run, so that a ruleset doesn't wait for it in vain. It fails the
// change, unless the base is what can't be read.
func (b Bot) ReportUnchecked(ctx context.Context, change Change, cause error) error {
	if b.Checks == nil || b.DryRun {
		return nil
	}
	run := forge.CheckRun{
		Name: CheckName, Commit: change.Head, Attempt: change.Attempt,
		Conclusion: forge.Failure, Title: "Could not be checked",
		Summary: escaped(sentence(redact.Text(cause.Error()))),
	}
	if errors.Is(cause, ErrNoBase) {
		run.Conclusion = forge.Neutral
	}
	return b.Checks.ReportCheck(ctx, run)
}
