package engine

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/locate"
)

// maxQuotes bounds the error texts that one finding repeats.
const maxQuotes = 3

// findingOf writes a ruling as it is printed. It reads files for the line numbers.
func findingOf(lines *locate.Locator, ruling *Ruling) *model.Finding {
	fault := ruling.Fault
	finding := &model.Finding{
		ID: fault.ID, Rule: fault.Rule, Verdict: fault.Verdict, Basis: model.Inferred,
		App: fault.App.Name, World: fault.Graph.World.Name, Affects: affected(ruling), Worlds: worldsOf(ruling),
		Also: otherIDs(ruling), Message: rules.MessageForAll(ruling.Faults()),
		Effect: fault.Effect, Assumptions: fault.Assumptions, Differences: differencesOf(ruling),
		Location: resolve(lines, fault.At), Chain: []model.Link{},
		Next: fault.Next, Cause: ruling.IsCause, Baselined: ruling.Decision == Accept, Actionable: ruling.Decision == Patch,
	}
	if ruling.Confidence == model.Shown {
		finding.Basis = model.Observed
	}
	if provider := fault.RacesWith(); provider != nil {
		finding.Provider = provider.Name
	}
	for _, step := range fault.Chain {
		link, at := step.Link, resolve(lines, step.At)
		link.File = at.File
		link.Line = at.Line
		finding.Chain = append(finding.Chain, link)
	}
	for _, quote := range ruling.Quotes {
		if len(finding.Evidence) < maxQuotes && !slices.Contains(finding.Evidence, quote) {
			finding.Evidence = append(finding.Evidence, quote)
		}
	}
	advice := fault.Advice + " " + ruling.Advice
	if fault.Next != "" && strings.HasSuffix(fault.Advice, fault.Next) {
		advice = ruling.Advice + " " + fault.Advice // a command stays last, where it can be copied
	}
	if advice = strings.TrimSpace(advice); advice != "" {
		finding.Fix = &model.Fix{State: model.Advice, Advice: advice}
	}
	return finding
}

// TwinFindings writes each twin of a ruling as a finding of its own, with its own chain.
func (r *Ruling) TwinFindings(lines *locate.Locator) []*model.Finding {
	var findings []*model.Finding
	for _, twin := range r.Twins {
		findings = append(findings, findingOf(lines, &Ruling{Diagnosis: model.Diagnosis{Fault: twin}}))
	}
	return findings
}

// affected names the other apps that a root cause holds up.
func affected(ruling *Ruling) []string {
	names := []string{}
	for _, fault := range slices.Concat(ruling.Faults(), ruling.Absorbed) {
		names = append(names, fault.App.Name)
		if fault.Order != nil {
			for _, app := range fault.Order.Affects {
				names = append(names, app.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == ruling.Fault.App.Name })
}

// differencesOf lists the differing fields of every app. Two faults of one app are the same, seen in two ways.
func differencesOf(ruling *Ruling) []model.Difference {
	var all []model.Difference
	listed := map[string]bool{}
	for _, fault := range ruling.Faults() {
		if !listed[fault.App.Name] {
			listed[fault.App.Name] = true
			all = append(all, fault.Differences...)
		}
	}
	return all
}

func otherIDs(ruling *Ruling) []string {
	var ids []string
	for _, same := range slices.Concat(ruling.Faults(), ruling.Absorbed) {
		ids = append(append(ids, same.ID), same.Also...)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return id == ruling.Fault.ID })
	slices.Sort(ids)
	return slices.Compact(ids)
}

// worldsOf names the worlds that have a root cause, if there are several.
func worldsOf(ruling *Ruling) []string {
	names := []string{ruling.Fault.Graph.World.Name}
	for _, twin := range ruling.Twins {
		names = append(names, twin.Graph.World.Name)
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) == 1 {
		return nil
	}
	return names
}

// resolve turns an anchor into a line.
func resolve(lines *locate.Locator, at model.Anchor) model.Location {
	if at.Location.File != "" || at.Object == nil {
		return at.Location
	}
	if setting, isSet := lines.Setting(at.App, at.Object, at.Setting); isSet {
		return setting
	}
	if field, isSpeltOut := lines.Field(at.App, at.Object, at.Path); isSpeltOut && at.Text == "" {
		return field
	}
	text := at.Text
	for _, step := range slices.Backward(at.Path) {
		if key, isKey := step.(string); isKey && text == "" {
			text = key
		}
	}
	if len(at.Path) == 2 && at.Path[0] == "metadata" {
		return lines.InMetadata(at.App, at.Object, text)
	}
	return lines.Mention(at.App, at.Object, text)
}
