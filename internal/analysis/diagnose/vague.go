package diagnose

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// fromVagueSymptom explains an object that failed or is waited for. A deadlock and a bad image give the same text, and
// only the repo tells them apart.
func (q *inquiry) fromVagueSymptom(symptom model.Symptom) (candidate, bool) {
	node := q.NodeNamed(symptom.Subject)
	failed, isAwaited := symptom.Sign == model.SignDeadline, symptom.Sign == model.SignWaiting
	var fault *model.Fault
	switch {
	case node == nil, !failed && !isAwaited, q.Evidence.Phase == argo.Terminating:
		return candidate{}, false
	case node.Child != nil && failed:
		return q.retriesSpentOnChild(node, symptom)
	case (failed || node.RunsPods() || node.IsJob()) && isSuppliedInTime(node, map[*model.Node]bool{}):
		state := " doesn't get ready"
		switch {
		case symptom.Topic == "job-deadline":
			state = " failed by running past its activeDeadlineSeconds"
		case node.IsJob():
			state = " doesn't complete"
		}
		fault = q.podsAtFault(symptom.Topic, q.NameOf(node.Ref)+state+", though all that it needs is applied in time")
	default:
		return candidate{}, false
	}
	fault.At = rules.NodeAnchor(node, "")
	return shown(fault, symptom), true
}

// fromFinishedSync explains an app whose sync went through and whose workloads lack nothing, and that is unhealthy.
func (q *inquiry) fromFinishedSync() (candidate, bool) {
	if q.Evidence.Phase != argo.Succeeded || q.Evidence.Sync != argo.Synced || q.App.Rendered != model.Full {
		return candidate{}, false
	}
	for _, node := range q.Graph.Nodes[q.App] {
		if node.Child != nil || !isSuppliedInTime(node, map[*model.Node]bool{}) {
			return candidate{}, false
		}
	}
	state := cmp.Or(q.stateOfObject(nil), "the app is "+string(cmp.Or(q.Evidence.Health, "unhealthy")))
	fault := q.podsAtFault("unhealthy", state+", though the sync succeeded and the app supplies all that its pods need")
	if unwell := q.Unwell(); len(unwell) > 0 && q.NodeNamed(unwell[0].Ref) != nil {
		fault.At = rules.NodeAnchor(q.NodeNamed(unwell[0].Ref), "")
	}
	return likely(fault, certain), true
}

// isSuppliedInTime reports whether a node's own app gives it all that it waits for, and so on down.
func isSuppliedInTime(node *model.Node, seen map[*model.Node]bool) bool {
	seen[node] = true
	comesInTime := func(provider model.Provider) bool {
		isNoLater := provider.Node.App == node.App && provider.Node.Step.Compare(node.Step) <= 0
		return isNoLater && (seen[provider.Node] || isSuppliedInTime(provider.Node, seen))
	}
	for _, need := range node.Needs {
		if need.FailsAt == model.AtReadiness && !need.Given && !slices.ContainsFunc(need.Providers, comesInTime) {
			return false
		}
	}
	return true
}

// podsAtFault is for an app whose repo is in order, and whose objects give no reason of their own.
func (q *inquiry) podsAtFault(topic, message string) *model.Fault {
	fault := q.NotOrdering(topic, message, "")
	if q.Evidence.SawEvents {
		return rules.WithStep(fault, "Its pods and events name no cause, so it may only be slow. Its logs will say",
			q.AppCommand("logs"))
	}
	return rules.WithStep(fault, "Its pods will say why: an image, a probe, a crash or a lack of room. Run with --live, "+
		"or add as evidence the output of", q.eventsCommand())
}

func (q *inquiry) eventsCommand() string {
	if q.App.Namespace == "" {
		return "kubectl get pods,events --all-namespaces -o json"
	}
	return "kubectl get pods,events -n " + escape.Shell(q.App.Namespace) + " -o json"
}

// retriesSpentOnChild recognises a parent that gave up on a child which has recovered since.
func (q *inquiry) retriesSpentOnChild(node *model.Node, symptom model.Symptom) (candidate, bool) {
	window := boot.RetryOf(q.App, q.Graph.World.Argo.Version, false).Window()
	if !q.Evidence.RetriesSpent || q.Evidence.Health == argo.Degraded || window >= q.Budget {
		return candidate{}, false
	}
	need := &model.Need{Kind: model.NeedObject, FailsAt: model.AtReadiness, Target: node.Ref}
	found := shown(q.BrokenOrder(model.BrokenOrder{
		Mechanism: model.Race, Verdict: model.Latches, Window: window,
		Waiting: node, Chain: []model.Wait{{Waiter: node, Need: need}},
	}), symptom)
	found.Stale = q.Evidence.Stale
	return found, true
}
