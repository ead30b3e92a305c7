package rules

import (
	"github.com/syncmend/syncmend/internal/model"
)

// crdOrder leaves to wave-deadlock a CRD that a parent's waves hold back.
func crdOrder(p pass) string {
	if p.Mechanism != model.Validation && (!p.late(model.NeedCRD) || p.Mechanism == model.LateStep && p.Misordered != p.App) {
		return ""
	}
	return p.story() + p.lateness()
}
