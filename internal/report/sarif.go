package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

const (
	homePage = "https://github.com/syncmend/syncmend"
	// fingerprintKey is versioned, because a code-scanning service follows an alert across commits by it.
	fingerprintKey = "syncmendFinding/v1"
)

// object is a SARIF object. Only a few properties of each are written, so the format's types aren't spelled out.
type object = map[string]any

func asSARIF(report *model.Report, version string) object {
	o := newOutline(report, false)
	ruleIDs := distinct(report.Findings, func(f *model.Finding) string { return f.Rule })
	descriptions, results := []object{}, []object{}
	for _, id := range ruleIDs {
		descriptions = append(descriptions, sarifRule(id))
	}
	for _, finding := range report.Findings {
		results = append(results, sarifResult(o, finding, slices.Index(ruleIDs, finding.Rule)))
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{
				"name":           "syncmend",
				"version":        cmp.Or(version, "unknown"),
				"informationUri": homePage,
				"rules":          descriptions,
			}},
			"results":     results,
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": sarifNotifications(o)}},
		}},
	}
}

func sarifRule(id string) object {
	page, _ := rules.Page(id)
	summary := sarifMessage(RuleSummary(id))
	return object{
		"id": id, "shortDescription": object{"text": id}, "fullDescription": summary,
		"help":    object{"text": page, "markdown": page},
		"helpUri": homePage + "/blob/main/internal/analysis/rules/pages/" + id + ".md",
	}
}

// RuleSummary returns the first sentence of a rule's page.
func RuleSummary(id string) string {
	page, _ := rules.Page(id)
	_, body, _ := strings.Cut(page, "\n")
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(body), " "), ". ")
	return strings.TrimSuffix(sentence, ".") + "."
}

func sarifResult(o *outline, f *model.Finding, ruleIndex int) object {
	sentences := []string{f.Message, "App: " + o.about(f)}
	if f.Effect != "" {
		sentences = append(sentences, "On a cold boot: "+f.Effect)
	}
	if f.Fix != nil {
		sentences = append(sentences, "Fix: "+cmp.Or(f.Fix.Summary, f.Fix.Advice))
	}
	result := object{
		"ruleId": f.Rule, "ruleIndex": ruleIndex, "level": sarifLevel(f), "message": sarifMessage(sentences...),
		"partialFingerprints": object{fingerprintKey: f.ID},
		"properties":          object{"verdict": f.Verdict, "basis": f.Basis, "app": f.App, "world": f.World},
	}
	if f.Location.File != "" {
		result["locations"] = []object{{"physicalLocation": sarifPlace(f.Location)}}
	}
	related := []object{}
	for i, link := range f.Chain {
		if link.File != "" {
			related = append(related, object{
				"id":               i + 1,
				"physicalLocation": sarifPlace(locationOf(link)),
				"message":          sarifMessage(link.Kind + " " + link.Name),
			})
		}
	}
	result["relatedLocations"] = related
	if f.Baselined {
		result["suppressions"] = []object{{"kind": "external", "justification": "Accepted by the baseline file."}}
	}
	return result
}

func sarifLevel(f *model.Finding) string {
	switch {
	case f.Actionable, f.Verdict == model.Blocks:
		return "error"
	case f.Verdict == model.Heals:
		return "note"
	default:
		return "warning"
	}
}

func sarifPlace(location model.Location) object {
	return object{
		"artifactLocation": object{"uri": escape.URLPath(location.File), "uriBaseId": "%SRCROOT%"},
		"region":           object{"startLine": max(location.Line, 1)},
	}
}

// sarifMessage escapes the brackets of SARIF's embedded links and the braces of its placeholders.
func sarifMessage(sentences ...string) object {
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	var text []string
	for _, sentence := range sentences {
		text = append(text, strings.TrimSuffix(literal.Replace(escape.Terminal(sentence)), ".")+".")
	}
	return object{"text": strings.Join(text, " ")}
}

func sarifNotifications(o *outline) []object {
	notifications := []object{}
	for _, app := range o.report.Apps {
		if app.Rendered == model.Full && !app.Broken {
			continue
		}
		level := "note"
		if app.Broken {
			level = "warning"
		}
		notifications = append(notifications, object{
			"level":   level,
			"message": sarifMessage(o.inWorld(app.Name, app.World) + " was not seen in full: " + app.Reason),
		})
	}
	for _, note := range o.report.Notes {
		notifications = append(notifications, object{"level": "note", "message": sarifMessage(noteText(note))})
	}
	return notifications
}
