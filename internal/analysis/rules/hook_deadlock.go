package rules

import (
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
)

func hookDeadlock(p pass) string {
	if p.Mechanism == model.DeletedHook {
		return p.story() + ", a hook that is deleted as soon as the sync succeeds"
	}
	if p.Mechanism != model.LateStep || !p.Waiting.Hook && !p.AppliedTooLate.Hook {
		return ""
	}
	if p.Waiting.Step.Phase != p.AppliedTooLate.Step.Phase && p.AppliedTooLate == p.Last().Provider && len(p.Chain) == 1 {
		return fmt.Sprintf("%s, which is applied only after it, in the %s phase", p.story(), p.AppliedTooLate.Step.Phase)
	}
	return p.story() + p.lateness()
}
