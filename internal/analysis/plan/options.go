package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// maxObjectBytes is what etcd stores by default, and maxDataBytes what a ConfigMap or Secret may hold.
const (
	maxObjectBytes = 1536 << 10
	maxDataBytes   = 1 << 20
)

func (p planner) objectOption(summary, option string, nodes []*model.Node) []Plan {
	if slices.ContainsFunc(nodes, p.pinned) {
		return nil
	}
	plan := Plan{Summary: summary}
	for _, node := range nodes {
		intent := p.onNode(model.ObjectOption, node)
		intent.Option = option
		plan.Intents = append(plan.Intents, intent)
	}
	return []Plan{plan}
}

// appOption leaves alone an option that someone turned off on purpose.
func (p planner) appOption(summary, option string) []Plan {
	if p.App.HasOption(option) || p.App.HasOption(turnedOff(option)) {
		return nil
	}
	intent := p.onApp(model.AppOption, p.App)
	intent.Option = option
	return []Plan{{summary, []model.Intent{intent}}}
}

func turnedOff(option string) string { return strings.TrimSuffix(option, "true") + "false" }

// applyServerSide prefers the objects to the app, where the option changes how everything is compared.
func (p planner) applyServerSide() []Plan {
	nodes := p.waiters()
	if slices.ContainsFunc(nodes, func(n *model.Node) bool {
		return beyondSaving(n) || n.Object.HasOption(turnedOff(argo.ServerSideApply))
	}) {
		return nil
	}
	summary := "apply " + several(nodes) + " server-side"
	onApp := p.appOption("apply the app server-side, for "+several(nodes), argo.ServerSideApply)
	if slices.ContainsFunc(p.App.Options, func(o string) bool { return strings.EqualFold(o, argo.ServerSideApply) }) {
		return onApp // its author asked for just that, and misspelt it
	}
	// A guessed version may have other large objects than the catalog's nearest one.
	if standIn := nodes[0].Object.StandIn; standIn != nil && !standIn.Exact && len(standIn.AnnotationsValue) == 0 {
		return onApp
	}
	return append(p.objectOption(summary, argo.ServerSideApply, p.sharingAnnotations(nodes)), onApp...)
}

// sharingAnnotations adds the objects whose annotations come from the same chart value, since it reaches them all.
func (p planner) sharingAnnotations(nodes []*model.Node) []*model.Node {
	value := chartValues(nodes[0]).AnnotationsValue
	for _, node := range p.Graph.Nodes[p.App] {
		if len(value) > 0 && slices.Equal(chartValues(node).AnnotationsValue, value) && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func beyondSaving(node *model.Node) bool {
	size := 0
	for _, value := range node.Object.Body.Map("data") {
		text, _ := value.(string)
		size += len(text)
	}
	if node.Ref.Is("", "Secret") {
		size = size / 4 * 3 // base64
	}
	return size > maxDataBytes || node.Ref.Group != "" && node.Object.Size > maxObjectBytes
}

func (p planner) skipDryRun() []Plan {
	nodes := p.waiters()
	plans := p.objectOption("let "+several(nodes)+" past validation before the CRD exists", argo.SkipDryRun, nodes)
	if p.Graph.World.Argo.Version.AtLeast(3, 1) {
		plans = append(plans, p.appOption("let the app past validation before its CRDs exist", argo.SkipDryRun)...)
	}
	return plans
}

// lackedNamespace is the namespace that all of the fault's chains lack, or "".
func (p planner) lackedNamespace() string {
	target := p.Last().Need.Target
	for _, chain := range p.Chains() {
		if need := chain[len(chain)-1].Need; need.Kind != model.NeedNamespace || need.Target != target {
			return ""
		}
	}
	return target.Name
}

func (p planner) createNamespace() []Plan {
	if name := p.lackedNamespace(); name == "" || name != p.App.Namespace {
		return nil
	}
	return p.appOption("create the namespace "+p.App.Namespace, argo.CreateNamespace)
}

func (p planner) addNamespace() []Plan {
	intent := p.onApp(model.AddNamespace, p.App)
	if intent.Value = p.lackedNamespace(); intent.Value == "" || intent.Value == p.App.Namespace && p.App.HasOption(turnedOff(argo.CreateNamespace)) {
		return nil
	}
	return []Plan{{"add the Namespace " + intent.Value, []model.Intent{intent}}}
}

// switchOff uses the value that a chart offers for a hook that can't work under Argo CD.
func (p planner) switchOff() []Plan {
	intent := p.onNode(model.SetValue, p.Waiting)
	if intent.Setting = chartValues(p.Waiting).Switch; intent.Setting == nil {
		return nil
	}
	summary := fmt.Sprintf("set %s to %v, so that %s is no longer a hook that waits", strings.Join(intent.Setting.Path, "."), intent.Setting.Value, p.Waiting.Ref)
	return []Plan{{summary, []model.Intent{intent}}}
}
