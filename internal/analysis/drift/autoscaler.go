package drift

import (
	"cmp"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// ReplicasPath is the field that an autoscaler sets.
func ReplicasPath() kube.Path { return kube.Path{"spec", "replicas"} }

// ScaleManager is the field manager under which a HorizontalPodAutoscaler, and so KEDA, sets that field.
const ScaleManager = "kube-controller-manager"

const scaledObjectKind = "ScaledObject"

// Autoscaler is a HorizontalPodAutoscaler or a KEDA ScaledObject.
type Autoscaler struct {
	kube.Ref
	spec kube.Fields
}

func autoscalerKinds() []kube.GroupKind {
	return []kube.GroupKind{
		{Group: "keda.sh", Kind: scaledObjectKind}, {Group: "autoscaling", Kind: "HorizontalPodAutoscaler"},
	}
}

// targets reports whether the autoscaler scales an object. KEDA's target is a Deployment unless it says otherwise.
func (s Autoscaler) targets(ref kube.Ref) bool {
	target := s.spec.Map("scaleTargetRef")
	isOfKind := cmp.Or(target.String("kind"), "Deployment") == ref.Kind
	return isOfKind && target.String("name") == ref.Name && s.Namespace == ref.Namespace
}

// holdsOnly reports whether the autoscaler's limits allow no other count than this one.
func (s Autoscaler) holdsOnly(replicas int) bool {
	leastKey, mostKey, least := "minReplicas", "maxReplicas", 1
	if s.Kind == scaledObjectKind {
		leastKey, mostKey, least = "minReplicaCount", "maxReplicaCount", 0
	}
	if stated, ok := s.spec.Int(leastKey); ok {
		least = stated
	}
	most, _ := s.spec.Int(mostKey)
	return least == replicas && most == replicas
}

// Autoscalers lists those that a world renders, by their clusters.
type Autoscalers map[string][]Autoscaler

// AutoscalersIn collects the autoscalers of a world.
func AutoscalersIn(graph *model.Graph) Autoscalers {
	all := Autoscalers{}
	kinds := autoscalerKinds()
	for _, app := range graph.World.Apps {
		for _, node := range graph.Nodes[app] {
			if kind := node.Ref.GroupKind(); (kind == kinds[0] || kind == kinds[1]) && node.Object.StandIn == nil {
				all[app.Cluster] = append(all[app.Cluster], Autoscaler{node.Ref, node.Object.Body.Map("spec")})
			}
		}
	}
	return all
}

// Against returns the autoscaler that will change the replicas which an object states, or nil.
// A workload that is set to 0 is left alone, and that is how people switch one off.
func (all Autoscalers) Against(node *model.Node) *Autoscaler {
	replicas, _ := node.Object.Body.Int("spec", "replicas")
	if replicas == 0 {
		return nil
	}
	if scaler := targeting(all[node.App.Cluster], node.Ref); scaler != nil && !scaler.holdsOnly(replicas) {
		return scaler
	}
	return nil
}

func targeting(scalers []Autoscaler, ref kube.Ref) *Autoscaler {
	for _, scaler := range scalers {
		if scaler.targets(ref) {
			return &scaler
		}
	}
	return nil
}

// autoscaler finds what scales the object, in the repo or on the cluster.
func (c *comparison) autoscaler() *Autoscaler {
	var live []Autoscaler
	for _, kind := range autoscalerKinds() {
		for _, scaler := range c.cluster.List(kind.Group, kind.Kind, c.node.Ref.Namespace) {
			live = append(live, Autoscaler{scaler.Ref, scaler.Body.Map("spec")})
		}
	}
	return cmp.Or(targeting(AutoscalersIn(c.graph)[c.app.Cluster], c.node.Ref), targeting(live, c.node.Ref))
}
