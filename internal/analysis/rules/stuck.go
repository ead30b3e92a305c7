package rules

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Stuck is one app that evidence shows to be stuck, in one world.
type Stuck struct {
	*Pass
	App      *model.App
	Evidence model.Evidence
	// Healthy holds the apps that the evidence shows to be Synced and Healthy.
	Healthy map[*model.App]bool
	// Confirmed are the faults of the repo that an error text confirms, and that call for a patch.
	Confirmed []*model.Fault

	decoded *argo.Application
}

// Explain makes the fault that an error text shows, when no fault of the repo accounts for that text.
func (s *Stuck) Explain(symptom model.Symptom) *model.Fault {
	for _, rule := range All() {
		if rule.Explain != nil {
			if fault := rule.Explain(s, symptom); fault != nil {
				return fault
			}
		}
	}
	if fault := s.listedDeadlock(symptom); fault != nil {
		return fault
	}
	return s.unmetNeed(symptom)
}

// Advised makes a fault that takes advice and no patch. The topic names its root cause within the app.
func (s *Stuck) Advised(rule string, verdict model.Verdict, topic, message, advice string) *model.Fault {
	fault := s.Fault(rule, s.App, topic)
	fault.Verdict = verdict
	fault.Message = message
	fault.Advice = advice
	return fault
}

// BrokenOrder makes the fault for a broken order of this app that only evidence brings up.
func (s *Stuck) BrokenOrder(order model.BrokenOrder) *model.Fault {
	order.Graph = s.Graph
	order.App = s.App
	return s.name(&order)
}

// NodeNamed finds the app's own object that an error text names, or nil.
func (s *Stuck) NodeNamed(ref kube.Ref) *model.Node {
	for _, node := range s.Graph.Nodes[s.App] {
		if ref.Name != "" && model.MayName(ref, node.Ref) {
			return node
		}
	}
	return nil
}

// BrokenGap returns the first part of the app that Argo CD can't render either, or nil.
func (s *Stuck) BrokenGap() *model.Gap {
	if at := slices.IndexFunc(s.App.Gaps, func(gap model.Gap) bool { return gap.Broken }); at >= 0 {
		return &s.App.Gaps[at]
	}
	return nil
}

// WaitsOf lists every need of an app as a hop.
func (p *Pass) WaitsOf(app *model.App) []model.Wait {
	var waits []model.Wait
	if need := p.Graph.Project[app]; need != nil {
		waits = append(waits, model.Wait{Need: need})
	}
	for _, node := range p.Graph.Nodes[app] {
		for _, need := range node.Needs {
			waits = append(waits, model.Wait{Waiter: node, Need: need})
		}
	}
	return waits
}

// ApplicationNamespace is where the app's Application lives, or "" if neither the evidence nor the repo says.
func (s *Stuck) ApplicationNamespace() string {
	namespace := cmp.Or(s.Evidence.AppNamespace, s.App.Object.Namespace)
	switch {
	case namespace != "":
		return namespace
	case s.App.Set != nil && s.App.Set.Object.Namespace != "":
		return s.App.Set.Object.Namespace
	case s.App.Parent != nil:
		return s.App.Parent.Namespace
	}
	return ""
}

// alreadyCured is for an error that this checkout would not give.
func (s *Stuck) alreadyCured(symptom model.Symptom, why string) *model.Fault {
	return s.Advised(Other, model.Unknown, symptom.Topic, "the error doesn't fit this checkout: "+why,
		"The branch may hold the fix already. A running operation keeps its old commit and options, so terminate it if "+
			"there is one, and sync again. If the error returns, check that the app follows this branch.")
}
