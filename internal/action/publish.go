package action

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/report"
)

// publish tells the runner what an incident did, also if it then failed.
func (j *job) publish(result *incident.Result, failure error) error {
	outputs := map[string]string{"result": "nothing"}
	if j.event.name == "issue_comment" {
		outputs["result"] = "answered"
	}
	failure = errors.Join(failure, j.publishReport(result.Report, outputs))
	errs := []error{failure}
	for _, warning := range result.Warnings {
		j.runner.warn(warning)
	}
	if result.Unknown != "" {
		j.runner.warn("There is nothing to diagnose: " + result.Unknown)
	}
	for _, outcome := range result.Outcomes {
		switch outcome.State {
		case incident.Refused:
			errs = append(errs, errors.New(outcome.String()))
		case incident.Capped, incident.NeedsAction:
			j.runner.warn(outcome.String())
		default:
			j.runner.annotate("notice", model.Location{}, "", outcome.String())
		}
	}
	if len(result.Outcomes) > 0 {
		hasPull := func(o incident.Outcome) bool { return o.Number != 0 }
		first := result.Outcomes[max(slices.IndexFunc(result.Outcomes, hasPull), 0)]
		outputs["result"] = string(first.State)
		if first.Number != 0 {
			outputs["pull-request-number"] = strconv.Itoa(first.Number)
			outputs["pull-request-url"] = first.URL
		}
	}
	if failure != nil {
		outputs["result"] = "failed"
	}
	j.hasResult = true
	return errors.Join(append(errs, j.runner.finish(outputs, result.Markdown))...)
}

// publishReport writes a report to the log and to files that the outputs name.
func (j *job) publishReport(found *model.Report, outputs map[string]string) error {
	if found == nil {
		return nil
	}
	found = fromTop(found, j.bot.Folder)
	in := func(format report.Format) func(io.Writer) error {
		return func(w io.Writer) error {
			return report.Write(w, found, report.Options{Format: format, Version: j.Version})
		}
	}
	var jsonErr, sarifErr error
	outputs["findings"] = strconv.Itoa(len(found.Findings))
	outputs["report-file"], jsonErr = j.runner.file("syncmend-*.json", in(report.JSON))
	outputs["sarif-file"], sarifErr = j.runner.file("syncmend-*.sarif", in(report.SARIF))
	return cmp.Or(j.runner.quote(in(report.Text)), jsonErr, sarifErr)
}

// fromTop makes the findings' places relative to the repository, as annotations and code scanning need them.
func fromTop(found *model.Report, folder string) *model.Report {
	moved := func(file string) string {
		if file == "" {
			return ""
		}
		return path.Join(folder, file)
	}
	out := *found
	out.Findings = nil
	for _, original := range found.Findings {
		finding := *original
		finding.Location.File = moved(finding.Location.File)
		finding.Chain = slices.Clone(finding.Chain)
		for i, link := range finding.Chain {
			finding.Chain[i].File = moved(link.File)
		}
		out.Findings = append(out.Findings, &finding)
	}
	return &out
}
