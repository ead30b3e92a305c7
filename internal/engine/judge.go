package engine

import (
	"slices"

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
	// Rulings holds what stands behind each of the report's findings, in the same order.
	Rulings []*Ruling
	// Faults has every fault of every world, before any is filtered or merged. A re-check compares these.
	Faults []*model.Fault
}

// ImmutableValues lists what the tree gives the fields that can't change on a live object, for Options.Base.
func (r *Result) ImmutableValues() []model.ImmutableValue {
	var values []model.ImmutableValue
	for _, graph := range r.Graphs {
		values = append(values, (&rules.Pass{Graph: graph}).ImmutableValues()...)
	}
	return values
}

// Judge plays the boot of a rendered repo and holds the evidence against it.
func (s *Session) Judge(tree *source.Tree, repo *model.Repo) (*Result, error) {
	repo = s.withPlayedWorlds(repo)
	chosen, err := s.choose(repo)
	if err != nil {
		return nil, err
	}
	result := &Result{Tree: tree, Repo: repo}
	var selected []diagnose.World
	// An edit can reach any world, so all are played, whichever are reported.
	for i, played := range s.playAll(repo.Worlds, chosen) {
		result.Faults = append(result.Faults, played.Faults...)
		if slices.Contains(chosen.worlds, repo.Worlds[i]) {
			result.Graphs = append(result.Graphs, played.Graph)
			selected = append(selected, played)
		}
	}
	causes := diagnose.Triage(selected, chosen.subjects, chosen.stuck)
	for _, cause := range causes {
		// Some faults are made from the evidence alone, and their patches need a re-check too.
		if cause.JustifiesPatch() && !slices.Contains(result.Faults, cause.Fault) {
			result.Faults = append(result.Faults, cause.Fault)
		}
	}
	scope := chosen.scope(result.Graphs)
	lines := locate.New(tree)
	result.Rulings = s.rule(lines, causes, standing(selected, chosen, scope))
	result.Report = &model.Report{
		Schema:   schema,
		Apps:     appReports(result.Graphs, scope),
		Findings: []*model.Finding{},
		Notes:    notes(lines, result, scope, append(chosen.notes, unseenNotes(s.opts.Snapshot, chosen.subjects)...)),
	}
	for _, ruling := range result.Rulings {
		ruling.Finding.Dormant = !ruling.IsCause && diagnose.IsDormant(selected, chosen.stuck, ruling.Fault)
		result.Report.Findings = append(result.Report.Findings, ruling.Finding)
	}
	return result, nil
}

// Pass is a world as the rules see it.
func (s *Session) Pass(graph *model.Graph) *rules.Pass {
	return &rules.Pass{
		Graph: graph, Known: s.known, Budget: s.settings.Budget(), Snapshot: s.opts.Snapshot,
		KubeVersion: s.settings.KubeVersion, Base: s.opts.Base,
	}
}

// MayPatch reports whether the settings leave a rule's patches on.
func (s *Session) MayPatch(rule string) bool { return !slices.Contains(s.settings.NoPatches, rule) }

// standing lists the faults that stand without evidence and bear on the chosen apps, the strongest first.
func standing(worlds []diagnose.World, chosen selection, scope map[*model.App]bool) []*model.Fault {
	var faults []*model.Fault
	for _, world := range worlds {
		for _, fault := range world.Faults {
			if !fault.IsTentative() && chosen.bearsOn(fault, scope) {
				faults = append(faults, fault)
			}
		}
	}
	slices.SortStableFunc(faults, func(a, b *model.Fault) int { return b.Strength() - a.Strength() })
	return faults
}
