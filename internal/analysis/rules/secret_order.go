package rules

import (
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// secretOrder takes what is late in the delivery of a Secret. A workload that is simply in an earlier wave than its
// Secret is a wave-deadlock.
func secretOrder(p pass) string {
	last := p.Last()
	delivery := last.Waiter != nil && p.known.DeliversSecrets(last.Waiter.Ref)
	read := slices.ContainsFunc(p.chain, func(w model.Wait) bool { return w.Need.Kind == model.NeedSecret })
	switch {
	case p.Mechanism == model.Validation, p.Mechanism == model.LateStep && p.Misordered != p.App:
		return ""
	case p.late(model.NeedCRD) && (!delivery || !read || p.Mechanism == model.Absent):
		return ""
	case !delivery && (!read || p.Mechanism == model.LateStep):
		return ""
	}
	return p.story() + p.lateness()
}
