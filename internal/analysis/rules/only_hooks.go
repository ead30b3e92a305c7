package rules

import (
	_ "embed"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/only-hooks.md
var onlyHooksDoc string

func onlyHooks() Rule {
	describe := func(o Order) string {
		if o.Mechanism != model.OnlyHooks {
			return ""
		}
		return o.sentence()
	}
	advise := func(_ *Pass, fault *model.Fault) Advice {
		provider := fault.Order.Last().Provider
		example := ""
		if !provider.IsJob() {
			example = ", for example by taking the hook annotation off " + provider.Ref.String()
		}
		return Advice{Text: "Give " + provider.App.Name + " one ordinary object" + example + ". Until then, sync it by " +
			"hand: " + argo.SyncCommand(provider.App.Name)}
	}
	return Rule{ID: "only-hooks", Doc: onlyHooksDoc, Describe: describe, Cure: Cure{Advise: advise}}
}
