package needs

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// pullForward moves each CRD and Namespace to the step of its first user in the same app, then sorts the nodes.
// It mirrors gitops-engine/pkg/sync/sync_tasks.go of Argo CD 3.5.1.
func pullForward(nodes []*model.Node) {
	byStep := func(a, b *model.Node) int { return a.Step.Compare(b.Step) }
	slices.SortStableFunc(nodes, byStep)
	firstOfKind, firstInNamespace := map[kube.GroupKind]argo.Step{}, map[string]argo.Step{}
	for _, node := range slices.Backward(nodes) {
		firstOfKind[node.Ref.GroupKind()] = node.Step
		firstInNamespace[node.Ref.Namespace] = node.Step
	}
	for _, node := range nodes {
		var first argo.Step
		var used bool
		switch {
		case node.Ref.IsCRD():
			first, used = firstOfKind[definedKind(node.Object)]
		case node.Ref.Is("", "Namespace"):
			first, used = firstInNamespace[node.Ref.Name]
		}
		if used && first.Compare(node.Step) < 0 {
			node.Step = first
		}
	}
	slices.SortStableFunc(nodes, byStep)
}
