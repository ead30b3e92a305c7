// Package rules names the faults that a boot finds. A rule states a broken order; it never writes an edit.
package rules

import (
	"embed"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/*.md
var pages embed.FS

// rule recognises one kind of fault and words it.
type rule struct {
	id string
	// name gives the finding's message, or "" if the fault isn't this rule's.
	name func(pass) string
}

// pass is what a rule gets to see.
type pass struct {
	*model.BrokenOrder
	known *needs.Knowledge
	// chain is the fault's chain, with whatever hangs on its first object in front.
	chain []model.Wait
}

// inOrder lists the rules by precedence: the mechanism that the author relied on comes before what is late.
func inOrder() []rule {
	return []rule{
		{model.Oversized, oversized},
		{model.StageOrder, stageOrder},
		{model.ProjectMissing, projectMissing},
		{model.InertWave, inertWave},
		{model.RetryGap, retryGap},
		{model.HookDeadlock, hookDeadlock},
		{model.NamespaceMissing, namespaceMissing},
		{model.WebhookOrder, webhookOrder},
		{model.SecretOrder, secretOrder},
		{model.CRDOrder, crdOrder},
		{model.WaveDeadlock, waveDeadlock},
		{model.RetryGap, anyRace},
		{model.Other, anyFault},
	}
}

// IDs lists every rule id, sorted.
func IDs() []string {
	ids := []string{model.PerpetualDiff}
	for _, r := range inOrder() {
		ids = append(ids, r.id)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Page returns a rule's explanation, in Markdown.
func Page(id string) (string, bool) {
	page, err := pages.ReadFile("pages/" + id + ".md")
	return string(page), err == nil
}

// Name turns a fault into a finding that has no lines yet.
func Name(known *needs.Knowledge, fault *model.BrokenOrder) *model.Finding {
	p := pass{BrokenOrder: fault, known: known, chain: fullChain(fault)}
	finding := &model.Finding{
		ID: faultID(fault), Verdict: fault.Verdict, Basis: model.Inferred,
		App: fault.App.Name, World: fault.Graph.World.Name, Affects: appNames(fault.Affects),
		Effect: p.effect(), Assumptions: p.assumptions(), Fault: fault,
	}
	if p.acrossApps() && fault.Verdict != model.Blocks {
		finding.Provider = fault.Last().Provider.App.Name
	}
	for _, r := range inOrder() {
		if message := r.name(p); message != "" {
			finding.Rule, finding.Message = r.id, message+p.others()
			break
		}
	}
	return finding
}

func anyFault(p pass) string { return p.story() + p.lateness() }

func appNames(apps []*model.App) []string {
	names := []string{}
	for _, app := range apps {
		names = append(names, app.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p pass) acrossApps() bool {
	provider := p.Last().Provider
	return provider != nil && provider.App != p.App
}

func (p pass) late(kind model.NeedKind) bool { return p.Last().Need.Kind == kind }

// fullChain puts in front of a fault's chain the object that reads a Secret which the chain's first object yields.
func fullChain(fault *model.BrokenOrder) []model.Wait {
	first := fault.Chain[0].Waiter
	if first == nil || fault.Mechanism == model.TooLarge || fault.Mechanism == model.Circular {
		return fault.Chain
	}
	for _, node := range fault.Graph.Nodes[first.App] {
		for _, need := range node.Needs {
			reads := need.Kind == model.NeedSecret && slices.ContainsFunc(need.Providers, func(p model.Provider) bool { return p.Node == first })
			if reads && first.Ref != need.Target && !slices.ContainsFunc(fault.Chain, func(w model.Wait) bool { return w.Provider == node }) {
				return append([]model.Wait{{Waiter: node, Need: need, Provider: first}}, fault.Chain...)
			}
		}
	}
	return fault.Chain
}
