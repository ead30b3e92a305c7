package rules

import (
	_ "embed"
	"fmt"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/hook-deadlock.md
var hookDeadlockDoc string

func hookDeadlock() Rule {
	return Rule{
		ID: "hook-deadlock", Doc: hookDeadlockDoc, Describe: describeHookDeadlock, Cure: orderCure(adviseOnHook),
		Inspect: suspectHeldBackHook,
	}
}

func describeHookDeadlock(o Order) string {
	if o.Mechanism == model.DeletedHook {
		return o.story() + ", a hook that is deleted as soon as the sync succeeds"
	}
	involvesHook := o.Mechanism == model.LateStep && (o.Waiting.Hook || o.AppliedTooLate.Hook)
	if !involvesHook {
		return ""
	}
	needsItDirectly := len(o.Chain) == 1 && o.AppliedTooLate == o.Last().Provider
	if phase := o.AppliedTooLate.Step.Phase; needsItDirectly && phase != o.Waiting.Step.Phase {
		return fmt.Sprintf("%s, which is applied only after it, in the %s phase", o.story(), phase)
	}
	return o.sentence()
}

func adviseOnHook(_ *Pass, fault *model.Fault) Advice {
	if hook := fault.Order.Waiting; hook != nil && hook.Hook && plan.HoldsData(hook) {
		return Advice{Text: hook.Ref.String() + " holds data, so it must not stay a hook in any phase: Argo CD deletes a " +
			"hook before each sync, and ignores a delete policy that it doesn't know. Remove its hook annotations."}
	}
	if fault.Order.Mechanism != model.DeletedHook {
		return Advice{}
	}
	return Advice{Text: "Give " + fault.Order.Last().Provider.Ref.String() + " the delete policy BeforeHookCreation " +
		"alone, or make it an ordinary object in an early wave."}
}
