package engine

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/analysis/diagnose"
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/locate"
	"github.com/syncmend/syncmend/internal/source"
)

// Result is one scan of one tree.
type Result struct {
	Tree *source.Tree
	Repo *model.Repo
	// Graphs are the selected worlds.
	Graphs []*model.Graph
	Report *model.Report
	// Faults has a finding for every fault of every world, before any is filtered or merged. A re-check compares these.
	Faults []*model.Finding
}

// Judge plays the boot of a rendered repo and holds the evidence against it.
func (s *Session) Judge(tree *source.Tree, repo *model.Repo) (*Result, error) {
	chosen, err := s.choose(repo)
	if err != nil {
		return nil, err
	}
	result := &Result{Tree: tree, Repo: repo}
	stuck := diagnose.Stuck(chosen.subjects)
	var played []diagnose.Played
	// An edit can reach any world, so all are played, whichever are reported.
	for _, world := range repo.Worlds {
		graph := s.known.Build(world, diagnose.Reported(world, chosen.subjects))
		var findings []*model.Finding
		for _, fault := range boot.Play(graph, boot.Options{Budget: s.Budget, Stuck: stuck, GateSeen: diagnose.ShowsGate(chosen.subjects)}) {
			findings = append(findings, rules.Name(s.known, fault))
		}
		result.Faults = append(result.Faults, findings...)
		if slices.Contains(chosen.worlds, world) {
			result.Graphs, played = append(result.Graphs, graph), append(played, diagnose.Played{Graph: graph, Findings: findings})
		}
	}
	lines := locate.New(tree)
	var causes []*model.Finding
	for _, subject := range chosen.subjects {
		causes = append(causes, diagnose.Causes(played, subject, diagnose.Options{Known: s.known, Lines: lines, Budget: s.Budget})...)
	}
	for _, cause := range causes {
		if cause.Actionable && !slices.Contains(result.Faults, cause) {
			result.Faults = append(result.Faults, cause)
		}
	}
	scope := chosen.scope(result.Graphs)
	result.Report = &model.Report{
		Schema:   schema,
		Apps:     appReports(result.Graphs, scope),
		Findings: s.publish(lines, append(causes, others(played, chosen, scope)...), chosen.byEvidence),
		Notes:    notes(lines, result, scope, chosen.notes),
	}
	return result, nil
}

// others lists the findings that stand without evidence, the strongest first.
func others(played []diagnose.Played, chosen selection, scope map[*model.App]bool) []*model.Finding {
	var findings []*model.Finding
	for _, world := range played {
		for _, finding := range world.Findings {
			fault := finding.Fault
			holdsChosen := slices.ContainsFunc(fault.Affects, func(app *model.App) bool { return chosen.apps[app] })
			if !fault.Tentative && (scope[fault.App] || holdsChosen) {
				findings = append(findings, finding)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b *model.Finding) int { return b.Verdict.Strength() - a.Verdict.Strength() })
	return findings
}

// publish gives findings their lines, drops the ignored ones, and merges those with one root cause.
func (s *Session) publish(lines *locate.Locator, findings []*model.Finding, byEvidence bool) []*model.Finding {
	type rootCause struct {
		id      string
		verdict model.Verdict
	}
	published, first := []*model.Finding{}, map[rootCause]*model.Finding{}
	reported := map[*model.BrokenOrder]bool{}
	for _, finding := range findings {
		if finding.Fault != nil {
			if reported[finding.Fault] {
				continue
			}
			reported[finding.Fault] = true
			rules.Locate(lines, finding)
		}
		if s.ignores(finding) {
			continue
		}
		if primary := first[rootCause{finding.ID, finding.Verdict}]; primary != nil {
			mergeTwin(primary, finding)
			continue
		}
		finding.Baselined = !finding.Cause && s.accepted.Covers(finding)
		finding.Actionable = s.isActionable(finding, byEvidence)
		published, first[rootCause{finding.ID, finding.Verdict}] = append(published, finding), finding
	}
	return published
}

func (s *Session) isActionable(finding *model.Finding, byEvidence bool) bool {
	level := cmp.Or(s.opts.Level, s.settings.Level, model.Blocks)
	if byEvidence {
		// Evidence sets its own level. Only a flag raises it, and not for what an error text shows.
		return finding.Actionable && (s.opts.Level == "" || finding.Basis == model.Observed || finding.Verdict.Strength() >= level.Strength())
	}
	return !finding.Baselined && finding.Verdict.Strength() >= level.Strength()
}

func mergeTwin(primary, twin *model.Finding) {
	if twin.Fault != nil {
		primary.Twins = append(primary.Twins, twin.Fault)
	}
	affects := slices.Concat(primary.Affects, twin.Affects, []string{twin.App})
	slices.Sort(affects)
	primary.Affects = slices.DeleteFunc(slices.Compact(affects), func(name string) bool { return name == primary.App })
	if twin.World != primary.World {
		primary.Worlds = append(primary.Worlds, primary.World, twin.World)
		slices.Sort(primary.Worlds)
		primary.Worlds = slices.Compact(primary.Worlds)
	}
}
