package incident

import (
	"cmp"
	"context"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// answer writes up the incident, and keeps that as the one comment on its issue.
// Without a diagnosis, it gives only the outcomes.
func (r *run) answer(ctx context.Context, trigger Trigger, diagnosis *Diagnosis) error {
	write := func(commit string, explain func(*model.Finding) string) string {
		page := r.newPage(commit)
		page.explain = explain
		page.answer(r.result.Outcomes, trigger, diagnosis)
		return page.String()
	}
	r.result.Markdown = write(r.Commit, nil)
	if trigger.Issue == 0 {
		return nil
	}
	err := r.warnIfClosed(trigger.Issue, r.post(ctx, comment{
		number: trigger.Issue, kind: issueComment, stableText: write("", nil),
		body: func() string {
			return write(r.Commit, func(finding *model.Finding) string { return r.explain(ctx, finding) })
		},
	}))
	switch reason := remedy(err); {
	case reason == "":
		return err
	case r.result.Has(Refused):
		r.warn("The issue got no comment either: %v.", err)
		return nil
	default:
		return &explainedError{reason, err}
	}
}

// answerWithoutDiagnosis is for evidence that only tells what became of our pull requests.
func (r *run) answerWithoutDiagnosis(ctx context.Context, trigger Trigger) error {
	if len(r.result.Outcomes) == 0 {
		r.result.Markdown = nothingStuck
		return nil
	}
	return r.answer(ctx, trigger, nil)
}

// explainedError says what to do about the error that it wraps.
type explainedError struct {
	text string
	err  error
}

func (e *explainedError) Error() string { return e.text }
func (e *explainedError) Unwrap() error { return e.err }

func (p *page) answer(outcomes []Outcome, trigger Trigger, diagnosis *Diagnosis) {
	if diagnosis == nil {
		p.outcomes(outcomes)
		return
	}
	apps := alertedApps(trigger, diagnosis)
	explained := slices.ContainsFunc(outcomes, func(o Outcome) bool {
		return o.Finding != nil && o.Finding.Verdict != model.Unknown
	})
	switch {
	case diagnosis.Report == nil:
		p.Add("syncmend has nothing to diagnose: %s", escaped(sentence(diagnosis.Unknown)))
		p.Add("Name one Application of this repo in the issue's title, and add the label again.")
		return
	case !explained && len(apps) > 0:
		p.Add("syncmend can't prove from the repo why %s is stuck.", listNames(mapped(apps, code), maxNames))
	case !explained:
		p.Add("syncmend finds nothing to patch.")
	}
	p.outcomes(outcomes)
	p.unseen(diagnosis.Report, apps)
	if !explained && len(apps) > 0 {
		p.Add("Argo CD's own error text would settle it. Paste what this prints into the issue's description, " +
			"and add the label again:")
		p.fence("sh", "argocd app get "+escape.Shell(apps[0])+" --show-operation")
	}
}

func (p *page) outcomes(outcomes []Outcome) {
	for _, outcome := range outcomes[:min(len(outcomes), maxRows)] {
		switch finding := outcome.Finding; {
		case finding == nil:
			p.Add("#%d: %s", outcome.Number, escaped(outcome.Reason))
		case slices.Contains([]State{Opened, Updated, Unchanged}, outcome.State):
			// These share their words, so that a repeated alert leaves the comment as it is.
			p.Add("**#%d has a fix for %s.** %s", outcome.Number, code(finding.App), escaped(sentence(finding.Message)))
		default:
			p.undelivered(outcome)
		}
	}
	p.More(len(outcomes) - maxRows)
}

// undelivered gives in full what no pull request of ours carries.
func (p *page) undelivered(outcome Outcome) {
	finding := outcome.Finding
	if p.commit != "" {
		p.commit = cmp.Or(outcome.commit, p.commit)
	}
	p.Add("### %s", escaped(title(finding)))
	p.cause(finding)
	switch {
	case outcome.Number != 0:
		p.Add("**#%d:** %s", outcome.Number, escaped(outcome.Reason))
	case outcome.URL != "":
		p.Add("**%s** [Open the pull request](%s)", escaped(outcome.Reason), outcome.URL)
	case outcome.State != Advised:
		p.Add("**%s**", escaped(outcome.Reason))
	}
	if finding.Fix == nil || outcome.State == Declined {
		return
	}
	p.diff(finding.Fix)
	p.field("Advice", finding.Fix.Advice)
	p.fence("", finding.Fix.Snippet)
	p.afterMerge(finding.Fix)
	p.explanation(finding)
}

func (p *page) unseen(report *model.Report, apps []string) {
	var lines []string
	for _, app := range report.Apps {
		if app.Rendered != model.Full && slices.Contains(apps, app.Name) {
			lines = append(lines, code(app.Name)+": "+escaped(app.Reason))
		}
	}
	for _, note := range report.Notes {
		if note.App != "" && slices.Contains(apps, note.App) {
			lines = append(lines, code(note.App)+": "+escaped(note.Message))
		}
	}
	p.list("Not seen in full", lines)
}
