package rules

import (
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/model"
)

// Named returns a rule by its id, or the zero Rule.
func Named(id string) Rule {
	for _, rule := range All() {
		if rule.ID == id {
			return rule
		}
	}
	return Rule{}
}

// IDs lists every rule id, sorted.
func IDs() []string {
	var ids []string
	for _, rule := range All() {
		ids = append(ids, rule.ID)
	}
	slices.Sort(ids)
	return ids
}

// Page returns a rule's explanation, in Markdown.
func Page(id string) (string, bool) {
	doc := Named(id).Doc
	return doc, doc != ""
}

// Faults returns all that is wrong with a world: the boot's broken orders in words, then what the rules detect.
func (p *Pass) Faults(orders []*model.BrokenOrder) []*model.Fault {
	var faults []*model.Fault
	for _, order := range orders {
		order.Tentative = order.Tentative || restsOnUnfilledWave(order)
		faults = append(faults, p.name(order))
	}
	for _, rule := range All() {
		if rule.Detect != nil {
			faults = append(faults, rule.Detect(p)...)
		}
	}
	separateIDs(faults)
	return faults
}

// Plans lists the ways to cure a fault, the best first.
func (p *Pass) Plans(fault *model.Fault) []plan.Plan {
	if plans := CureOf(fault).Plans; plans != nil {
		return plans(p, fault)
	}
	return nil
}

// Advise says what a person should know about a fault.
func (p *Pass) Advise(fault *model.Fault) Advice {
	if advise := CureOf(fault).Advise; advise != nil {
		return advise(p, fault)
	}
	return Advice{}
}

// CureOf returns the cure of a fault's rule. A fault that is no broken order has one only if it is marked as curable.
func CureOf(fault *model.Fault) Cure {
	if fault.Order == nil && !fault.Curable {
		return Cure{}
	}
	return Named(fault.Rule).Cure
}
