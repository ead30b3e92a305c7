// Package diagnose holds evidence against the faults of a boot, and says which of them explains a stuck app.
package diagnose

import (
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/locate"
)

// Played is one world with the findings of its boot, tentative ones included.
type Played struct {
	Graph    *model.Graph
	Findings []*model.Finding
}

// Options is what a diagnosis needs besides the evidence.
type Options struct {
	Known  *needs.Knowledge
	Lines  *locate.Locator
	Budget time.Duration
}

// weight says how well a finding explains an app.
type weight int

const (
	unexplained weight = iota
	outsideKind
	healing
	doubtful
	providerMayBlock
	// mayLatch is for a race that would leave the app Missing, when the alert doesn't give its health.
	mayLatch
	outsideNamespace
	providerLatches
	latching
	// forgotten is for a project or namespace that is missing from a repo that declares nearly all of them.
	forgotten
	providerBlocks
	blocking
	shown
)

type explanation struct {
	*model.Finding
	weight weight
	// patchable is set when the evidence is enough to justify an edit.
	patchable bool
}

// inquiry is about one app in one world.
type inquiry struct {
	Options
	graph    *model.Graph
	app      *model.App
	evidence model.Evidence
	// findings are those that stop the app, its own and its providers'.
	findings []*model.Finding
}

// Causes returns the findings that explain a subject, the best first, marked as causes. Some are the boot's own.
func Causes(worlds []Played, subject Subject, opts Options) []*model.Finding {
	var all []explanation
	for _, world := range worlds {
		for _, app := range subject.Apps {
			if _, here := world.Graph.Nodes[app]; here {
				all = append(all, newInquiry(world, app, subject.Evidence, opts).explain()...)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b explanation) int { return int(b.weight - a.weight) })
	if slices.ContainsFunc(all, func(e explanation) bool { return e.patchable && e.weight == all[0].weight }) {
		// Of namesakes in several worlds, the faulty one is meant.
		faulty := all[slices.IndexFunc(all, func(e explanation) bool { return e.patchable })].World
		all = slices.DeleteFunc(all, func(e explanation) bool { return e.World != faulty && !e.patchable })
	}
	var causes []*model.Finding
	for _, e := range all {
		if e.weight == all[0].weight {
			e.Cause, e.Actionable = true, e.Actionable || e.patchable
			causes = append(causes, e.Finding)
		}
	}
	askWhichWorld(causes, subject.Evidence.App)
	return causes
}

func newInquiry(world Played, app *model.App, e model.Evidence, opts Options) *inquiry {
	e.App = app.Name
	q := &inquiry{Options: opts, graph: world.Graph, app: app, evidence: e}
	for _, finding := range world.Findings {
		if finding.Fault.App == app || slices.Contains(finding.Fault.Stalls, app) {
			q.findings = append(q.findings, finding)
		}
	}
	return q
}

// explain goes by the error texts where they say something, and by the status where they don't.
func (q *inquiry) explain() []explanation {
	var found []explanation
	var vague []model.Symptom
	for _, symptom := range q.evidence.Symptoms {
		switch confirmed := q.confirmedBy(symptom); {
		case len(confirmed) > 0:
			found = append(found, confirmed...)
		case isVague(symptom):
			vague = append(vague, symptom)
		default:
			found = append(found, q.shownBy(symptom))
		}
	}
	if len(found) == 0 {
		return q.fromStatus(vague)
	}
	// An ordering fault goes ahead of the errors that follow from it.
	slices.SortStableFunc(found, func(a, b explanation) int { return b.Verdict.Strength() - a.Verdict.Strength() })
	if found[0].Fault != nil {
		found = slices.DeleteFunc(found, func(e explanation) bool { return e.Verdict == model.Unknown })
	}
	return found
}

// confirmedBy returns the strongest findings that a symptom confirms.
func (q *inquiry) confirmedBy(symptom model.Symptom) []explanation {
	var confirmed []explanation
	for _, finding := range q.findings {
		if !confirms(symptom, finding.Fault, q.evidence) || len(confirmed) > 0 && finding.Verdict.Strength() < confirmed[0].Verdict.Strength() {
			continue
		}
		observe(finding, symptom)
		confirmed = append(confirmed, explanation{finding, shown, finding.Verdict != model.Heals})
	}
	return confirmed
}

// maxQuotes bounds the error texts that one finding repeats.
const maxQuotes = 3

func observe(finding *model.Finding, symptom model.Symptom) {
	finding.Basis = model.Observed
	if !strings.Contains(finding.Message, symptom.Text) && len(finding.Evidence) < maxQuotes && !slices.Contains(finding.Evidence, symptom.Text) {
		finding.Evidence = append(finding.Evidence, symptom.Text)
	}
}

// askWhichWorld withholds the patch when namesakes in several worlds have different faults.
func askWhichWorld(causes []*model.Finding, app string) {
	byWorld := map[string][]string{}
	for _, cause := range causes {
		if cause.Actionable {
			byWorld[cause.World] = append(byWorld[cause.World], cause.ID)
		}
	}
	inEvery := func(id string) bool {
		for _, ids := range byWorld {
			if !slices.Contains(ids, id) {
				return false
			}
		}
		return true
	}
	for _, cause := range causes {
		if cause.Actionable && !inEvery(cause.ID) {
			cause.Actionable, cause.Ambiguous = false, true
			cause.Fix = advice("Several worlds define " + app + ", and their faults differ. Say which one is stuck with --world, " +
				"or give the whole Application as evidence.")
		}
	}
}

func advice(text string) *model.Fix { return &model.Fix{State: model.Advice, Advice: text} }

// named makes the finding for a fault that only evidence brings up.
func (q *inquiry) named(fault model.BrokenOrder) *model.Finding {
	fault.Graph, fault.App = q.graph, q.app
	return rules.Name(q.Known, &fault)
}

// plain makes a finding that is no broken order.
func (q *inquiry) plain(rule string, verdict model.Verdict, topic, message, text string) *model.Finding {
	return &model.Finding{
		ID: rules.ID(rule, q.app.Name, topic), Rule: rule, Verdict: verdict, Basis: model.Inferred,
		App: q.app.Name, World: q.graph.World.Name, Affects: []string{}, Chain: []model.Link{},
		Message: message, Location: rules.AppLocation(q.Lines, q.app), Fix: advice(text),
	}
}

// nodeNamed finds the app's own node that an error text names.
func (q *inquiry) nodeNamed(ref kube.Ref) *model.Node {
	for _, node := range q.graph.Nodes[q.app] {
		if ref.Name != "" && names(ref, node.Ref) {
			return node
		}
	}
	return nil
}

// waits lists every need of the app as a hop.
func (q *inquiry) waits() []model.Wait {
	var waits []model.Wait
	if need := q.graph.Project[q.app]; need != nil {
		waits = append(waits, model.Wait{Need: need})
	}
	for _, node := range q.graph.Nodes[q.app] {
		for _, need := range node.Needs {
			waits = append(waits, model.Wait{Waiter: node, Need: need})
		}
	}
	return waits
}
