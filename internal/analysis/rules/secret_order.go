package rules

import (
	_ "embed"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/secret-order.md
var secretOrderDoc string

func secretOrder() Rule {
	return Rule{ID: "secret-order", Doc: secretOrderDoc, Describe: describeSecretOrder, Cure: orderCure(nil)}
}

// describeSecretOrder takes what is late in the delivery of a Secret.
func describeSecretOrder(o Order) string {
	if o.Mechanism == model.Validation || o.isInParentsWaves() {
		return ""
	}
	waiter := o.Last().Waiter
	deliversSecret := waiter != nil && o.known.DeliversSecrets(waiter.Ref)
	secretIsRead := slices.ContainsFunc(o.fullChain, func(w model.Wait) bool { return w.Need.Kind == model.NeedSecret })
	var isOurs bool
	switch {
	case o.isLate(model.NeedCRD):
		isOurs = deliversSecret && secretIsRead && o.Mechanism != model.Absent
	case o.Mechanism == model.LateStep:
		// A workload that is simply in an earlier wave than its Secret is a wave-deadlock.
		isOurs = deliversSecret
	default:
		isOurs = deliversSecret || secretIsRead
	}
	if !isOurs {
		return ""
	}
	return o.sentence()
}
