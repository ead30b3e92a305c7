package rules

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/oversized.md
var oversizedDoc string

const (
	oversizedID = "oversized"
	// maxObjectBytes is what etcd stores by default, and maxDataBytes what a ConfigMap or Secret may hold.
	maxObjectBytes = 1536 << 10
	maxDataBytes   = 1 << 20
)

func oversized() Rule {
	return Rule{
		ID: oversizedID, Doc: oversizedDoc, Describe: describeOversized, Explain: explainOversized,
		Cure: Cure{
			MayEdit:    Limits{Fields: []kube.Path{kube.AnnotationPath(argo.OptionsAnnotation), plan.SyncOptionsPath()}},
			Plans:      applyServerSide,
			Advise:     adviseOnSize,
			AfterMerge: stepsToUnstick,
		},
	}
}

func describeOversized(o Order) string {
	if o.Mechanism != model.TooLarge {
		return ""
	}
	node := o.Chain[0].Waiter
	if node.OversizedAnnotations == 0 {
		return fmt.Sprintf("%s is too large for client-side apply, which copies it into an annotation", node.Ref)
	}
	return fmt.Sprintf("%s needs %d bytes of annotations under client-side apply, and the limit is %d",
		node.Ref, node.OversizedAnnotations, needs.AnnotationLimit)
}

// explainOversized takes the API server's word for an object that was not rendered, or that measured smaller here.
func explainOversized(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Sign != model.SignOversized {
		return nil
	}
	node := s.NodeNamed(symptom.Subject)
	if node == nil && s.App.Rendered == model.Full {
		return s.alreadyCured(symptom, "the app no longer renders "+symptom.Subject.String())
	}
	if node == nil {
		node = &model.Node{App: s.App, Ref: symptom.Subject, Object: ReportedObject(symptom.Subject)}
	}
	switch {
	case needs.AppliedClientSide(node):
		chain := []model.Wait{{Waiter: node}}
		return s.BrokenOrder(model.BrokenOrder{Mechanism: model.TooLarge, Verdict: model.Blocks, Chain: chain})
	case s.App.HasOption(argo.Replace) || node.Object.HasOption(argo.Replace):
		return s.Advised(oversizedID, model.Unknown, symptom.Topic,
			node.Ref.String()+" was refused as too large although "+argo.Replace+" is set",
			argo.Replace+" wins over "+argo.ServerSideApply+", and Argo CD still applies some kinds, CRDs among them, in "+
				"ways that write the annotation. Whether to swap it for "+argo.ServerSideApply+" is a person's decision.")
	}
	return s.alreadyCured(symptom, node.Ref.String()+" already has "+argo.ServerSideApply)
}

// applyServerSide prefers the objects to the app, where the option changes how everything is compared.
func applyServerSide(p *Pass, fault *model.Fault) []plan.Plan {
	nodes := fault.Order.Waiters()
	optsOut := func(node *model.Node) bool { return node.Object.HasOption(plan.TurnedOff(argo.ServerSideApply)) }
	if lacksServerSideApply(p) || slices.ContainsFunc(nodes, isTooLargeToStore) || slices.ContainsFunc(nodes, optsOut) {
		return nil
	}
	planner := p.planner(fault)
	onApp := planner.OptionOnApp("apply the app server-side, for "+plan.NameFirst(nodes), argo.ServerSideApply,
		"every object of the app is applied and compared server-side, which can show defaults inside lists as a "+
			"lasting difference")
	authorMisspeltIt := slices.ContainsFunc(fault.App.Options, func(option string) bool {
		return strings.EqualFold(option, argo.ServerSideApply)
	})
	// A guessed version of a chart may have other large objects than the catalog's nearest one.
	standIn := nodes[0].Object.StandIn
	mayMissOthers := standIn != nil && !standIn.Exact && len(standIn.AnnotationsValue) == 0
	if authorMisspeltIt || mayMissOthers {
		return onApp
	}
	summary := "apply " + plan.NameFirst(nodes) + " server-side"
	all := withSameAnnotationsValue(nodes, p.Graph.Nodes[fault.App])
	return append(planner.OptionOnObjects(summary, argo.ServerSideApply, all), onApp...)
}

// withSameAnnotationsValue adds the objects whose annotations come from the same chart value, as it reaches them all.
func withSameAnnotationsValue(nodes, ofApp []*model.Node) []*model.Node {
	value := plan.ChartValues(nodes[0]).AnnotationsValue
	for _, node := range ofApp {
		if len(value) > 0 && slices.Equal(plan.ChartValues(node).AnnotationsValue, value) && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func lacksServerSideApply(p *Pass) bool { return p.Graph.World.Argo.Version.Before(2, 5) }

func isTooLargeToStore(node *model.Node) bool {
	if node.Ref.Group != "" && node.Object.Size > maxObjectBytes {
		return true
	}
	size := 0
	for _, value := range node.Object.Body.Map("data") {
		text, _ := value.(string)
		size += len(text)
	}
	if node.Ref.Is("", "Secret") {
		size = size / 4 * 3 // base64
	}
	return size > maxDataBytes
}

func adviseOnSize(p *Pass, fault *model.Fault) Advice {
	switch {
	case slices.ContainsFunc(fault.Order.Waiters(), isTooLargeToStore):
		return Advice{Text: "The object is too large to be stored at all, so ServerSideApply can't help. Split it."}
	case lacksServerSideApply(p):
		return Advice{Text: "ServerSideApply=true would cure it, but needs Argo CD 2.5, and this repo's is older. Upgrade " +
			"it, or make the object smaller. Replace=true also works, and overwrites what controllers have written."}
	case len(applyServerSide(p, fault)) == 0:
		return Advice{Text: "Someone set ServerSideApply=false here, which is a decision that syncmend leaves alone. " +
			"Reverse it, or make the object smaller."}
	}
	return Advice{}
}
