package rules

import (
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// Order is a broken order, with what a rule needs to recognise and word it.
type Order struct {
	*model.BrokenOrder
	known *needs.Knowledge
	// fullChain is Chain, with the object that reads the Secret of its first object in front.
	fullChain []model.Wait
}

// name gives a broken order to the first rule that takes it.
func (p *Pass) name(broken *model.BrokenOrder) *model.Fault {
	o := Order{BrokenOrder: broken, known: p.Known, fullChain: fullChain(broken)}
	rule, message := o.claim()
	return &model.Fault{
		ID: orderID(broken, stableName), ExactID: orderID(broken, wholeName),
		Family: o.family(rule), Rule: rule, Verdict: broken.Verdict, Graph: broken.Graph, App: broken.App, Order: broken,
		Message: message + o.others(), Effect: o.effect(), Assumptions: o.assumptions(),
		At: o.anchor(), Chain: o.links(),
	}
}

func (o Order) claim() (rule, message string) {
	all := All()
	for _, rule := range all {
		if rule.Describe != nil {
			if message := rule.Describe(o); message != "" {
				return rule.ID, message
			}
		}
	}
	for _, rule := range all {
		if rule.DescribeUnclaimed != nil {
			if message := rule.DescribeUnclaimed(o); message != "" {
				return rule.ID, message
			}
		}
	}
	return Other, o.sentence()
}

// describeWhenLate takes the broken orders in which a need of this kind comes too late.
func describeWhenLate(kind model.NeedKind) func(Order) string {
	return func(o Order) string {
		if !o.isLate(kind) {
			return ""
		}
		return o.sentence()
	}
}

func (o Order) isLate(kind model.NeedKind) bool { return o.Last().Need.Kind == kind }

func (o Order) isAcrossApps() bool {
	provider := o.ProviderApp()
	return provider != nil && provider != o.App
}

// isLostRaceAcrossApps reports whether the app gives up if another app is slow.
func (o Order) isLostRaceAcrossApps() bool {
	return o.Mechanism == model.Race && o.Verdict != model.Heals && o.isAcrossApps()
}

// isInParentsWaves reports whether it is a parent's waves that hold the provider back.
func (o Order) isInParentsWaves() bool { return o.Mechanism == model.LateStep && o.Misordered != o.App }

func fullChain(order *model.BrokenOrder) []model.Wait {
	first := order.Chain[0].Waiter
	if first == nil || order.Mechanism == model.TooLarge || order.Mechanism == model.Circular {
		return order.Chain
	}
	isFirst := func(provider model.Provider) bool { return provider.Node == first }
	for _, node := range order.Graph.Nodes[first.App] {
		for _, need := range node.Needs {
			readsItsSecret := need.Kind == model.NeedSecret && first.Ref != need.Target &&
				slices.ContainsFunc(need.Providers, isFirst)
			if readsItsSecret && !slices.ContainsFunc(order.Chain, func(w model.Wait) bool { return w.Provider == node }) {
				return append([]model.Wait{{Waiter: node, Need: need, Provider: first}}, order.Chain...)
			}
		}
	}
	return order.Chain
}

// restsOnUnfilledWave reports whether one of the order's apps has a wave that a plugin has yet to fill in.
func restsOnUnfilledWave(order *model.BrokenOrder) bool {
	for _, app := range []*model.App{order.App, order.Misordered, order.ProviderApp()} {
		isUnfilled := func(object *model.Object) bool {
			if !app.IsUnprocessed(object) {
				return false
			}
			wave := object.Annotations().Text(argo.WaveAnnotation)
			_, err := strconv.Atoi(wave)
			return wave != "" && err != nil
		}
		if app != nil && len(app.Gaps) > 0 && slices.ContainsFunc(app.Objects, isUnfilled) {
			return true
		}
	}
	return false
}
