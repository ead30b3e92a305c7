package rules

import (
	_ "embed"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/crd-order.md
var crdOrderDoc string

func crdOrder() Rule {
	return Rule{ID: "crd-order", Doc: crdOrderDoc, Describe: describeCRDOrder, Cure: orderCure(nil)}
}

// describeCRDOrder leaves to wave-deadlock a CRD that a parent's waves hold back.
func describeCRDOrder(o Order) string {
	crdIsLate := o.isLate(model.NeedCRD) && !o.isInParentsWaves()
	if o.Mechanism != model.Validation && !crdIsLate {
		return ""
	}
	return o.sentence()
}
