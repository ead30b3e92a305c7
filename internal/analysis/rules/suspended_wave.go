package rules

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/suspended-wave.md
var suspendedWaveDoc string

const suspendedWaveID = "suspended-wave"

func suspendedWave() Rule {
	return Rule{
		ID: suspendedWaveID, Doc: suspendedWaveDoc,
		Detect: detectSuspended, Topics: []string{"waiting-health", "waiting-hook"},
		Cure: Cure{
			MayEdit: Limits{Fields: []kube.Path{kube.AnnotationPath(argo.WaveAnnotation)}},
			Plans:   moveSuspendedLast,
			AfterMerge: func(fault *model.Fault, _ []model.Change) []model.Action {
				why := "Terminate the running sync: it keeps its old commit, and would wait for ever."
				return []model.Action{{Why: why, Command: argo.TerminateCommand(fault.App.Name)}}
			},
		},
	}
}

// suspendedBy returns the field that makes Argo CD read a node as Suspended, or nil.
func suspendedBy(node *model.Node) kube.Path {
	var field kube.Path
	switch node.Ref.GroupKind().String() {
	case "batch/Job":
		if node.Object.Label("kueue.x-k8s.io/queue-name") == "" { // Kueue resumes its Jobs by itself
			field = kube.Path{"spec", "suspend"}
		}
	case "apps/Deployment", "argoproj.io/Rollout":
		field = kube.Path{"spec", "paused"}
	}
	if field == nil || node.Object.Body.At(field) != true {
		return nil
	}
	return field
}

func detectSuspended(p *Pass) []*model.Fault {
	var faults []*model.Fault
	for _, app := range p.Graph.World.Apps {
		if p.Graph.HasOnlyHooks(app) {
			continue
		}
		for _, node := range p.Graph.Nodes[app] {
			field := suspendedBy(node)
			if field == nil || !node.HealthChecked || !p.Graph.SyncWaitsFor(node) {
				continue
			}
			fault := p.Fault(suspendedWaveID, app, node.Ref.Kind, stableName(node))
			fault.Verdict = model.Blocks
			fault.Message = fmt.Sprintf("%s is suspended by %s, and the sync waits for it in %s",
				nameWithPhase(node), field, node.Step)
			fault.Effect = "Suspended neither passes nor fails a wave, so the sync waits until someone resumes it"
			fault.At = model.Anchor{App: app, Object: node.Object, Path: field}
			_, fault.Curable = unawaitedWave(p.Graph, node)
			if !fault.Curable {
				fault.Advice = "No wave helps, because the sync waits for every hook and for all that comes before one. " +
					"Move " + node.Ref.String() + " to an app of its own, as an ordinary object, or resume it."
			}
			faults = append(faults, fault)
		}
	}
	return faults
}

// unawaitedWave returns a wave in which the sync wouldn't wait for a node, if there can be one.
func unawaitedWave(graph *model.Graph, node *model.Node) (int, bool) {
	nodes := graph.Nodes[node.App]
	last := nodes[len(nodes)-1].Step
	if node.Hook || last.Phase != argo.Sync {
		return 0, false
	}
	if slices.ContainsFunc(nodes, func(n *model.Node) bool { return n.Hook && n.Step == last }) {
		return last.Wave + 1, true
	}
	return last.Wave, true
}

func moveSuspendedLast(p *Pass, fault *model.Fault) []plan.Plan {
	for _, node := range p.Graph.Nodes[fault.App] {
		if wave, ok := unawaitedWave(p.Graph, node); node.Object == fault.At.Object && ok {
			change := plan.SetWave(fault.App, node.Object, wave)
			change.SideEffect = "the app's health reads Suspended for as long as " + node.Ref.String() + " is"
			return []plan.Plan{plan.Of("move "+node.Ref.String()+" to the last wave, which no sync waits for", change)}
		}
	}
	return nil
}
