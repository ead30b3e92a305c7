package diagnose

import (
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// fromVagueSymptom explains an object that failed or is waited for. A deadlock and a bad image give the same text, and
// only the repo tells them apart.
func (q *inquiry) fromVagueSymptom(symptom model.Symptom) (explanation, bool) {
	node := q.nodeNamed(symptom.Subject)
	var finding *model.Finding
	switch failed := symptom.Sign == model.SignDeadline; {
	case node == nil || !failed && symptom.Sign != model.SignWaiting:
		return explanation{}, false
	case node.Child != nil && failed:
		return q.spentOnChild(node, symptom)
	case node.Child != nil && !node.Child.Automated:
		finding = q.plain(model.Other, model.NotOrdering, "manual-child",
			"this is not an ordering fault: the sync waits for child app "+node.Child.Name+", which has no automated sync",
			"Sync it: argocd app sync "+escape.Shell(node.Child.Name))
	case (failed || node.RunsPods() || node.IsJob()) && isSuppliedInTime(node, map[*model.Node]bool{}):
		finding = q.plain(model.Other, model.NotOrdering, symptom.Topic,
			fmt.Sprintf("this is not an ordering fault: %s doesn't get ready, though all that it needs is applied in time", node.Ref), q.lookAtPods())
	default:
		return explanation{}, false
	}
	finding.Location = q.Lines.Object(q.app, node.Object)
	observe(finding, symptom)
	return explanation{finding, shown, false}, true
}

// fromFinishedSync explains an app whose sync went through and whose workloads lack nothing, and that is unhealthy.
func (q *inquiry) fromFinishedSync() (explanation, bool) {
	e := q.evidence
	if e.Phase != "Succeeded" || e.Sync != "Synced" || q.app.Rendered != model.Full ||
		slices.ContainsFunc(q.graph.Nodes[q.app], func(n *model.Node) bool { return n.Child != nil || !isSuppliedInTime(n, map[*model.Node]bool{}) }) {
		return explanation{}, false
	}
	finding := q.plain(model.Other, model.NotOrdering, "unhealthy",
		"this is not an ordering fault: the sync succeeded, and the app itself supplies all that its workloads need", q.lookAtPods())
	return explanation{finding, shown, false}, true
}

// isSuppliedInTime reports whether a node's own app gives it all that it waits for, and so on down.
func isSuppliedInTime(node *model.Node, seen map[*model.Node]bool) bool {
	seen[node] = true
	return !slices.ContainsFunc(node.Needs, func(need *model.Need) bool {
		return need.FailsAt == model.AtReadiness && !need.Given && !slices.ContainsFunc(need.Providers, func(p model.Provider) bool {
			return p.Node.App == node.App && p.Node.Step.Compare(node.Step) <= 0 && (seen[p.Node] || isSuppliedInTime(p.Node, seen))
		})
	})
}

func (q *inquiry) lookAtPods() string {
	return "Unless it is only slow, suspect its image, its probes or a crash. Its events and logs will say: " + q.eventsCommand()
}

func (q *inquiry) eventsCommand() string {
	if q.app.Namespace == "" {
		return "kubectl get events --all-namespaces"
	}
	return "kubectl get events -n " + escape.Shell(q.app.Namespace)
}

// spentOnChild recognises a parent that gave up on a child which has recovered since.
func (q *inquiry) spentOnChild(node *model.Node, symptom model.Symptom) (explanation, bool) {
	window := boot.RetryOf(q.app, q.graph.World.Argo.Version, false).Window()
	if !q.evidence.RetriesSpent || q.evidence.Health == "Degraded" || window >= q.Budget {
		return explanation{}, false
	}
	need := &model.Need{Kind: model.NeedObject, FailsAt: model.AtReadiness, Target: node.Ref}
	finding := q.named(model.BrokenOrder{
		Mechanism: model.Race, Verdict: model.Latches, Window: window, Waiting: node, Chain: []model.Wait{{Waiter: node, Need: need}},
	})
	observe(finding, symptom)
	return explanation{finding, shown, !q.evidence.Stale}, true
}
