package rules

import (
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
)

func hookDeadlock(p pass) string {
	if p.Mechanism == model.Vanishes {
		return p.story() + ", a hook that is deleted as soon as the sync succeeds"
	}
	if p.Mechanism != model.LateStep || !p.Holder.Hook && !p.Later.Hook {
		return ""
	}
	if p.Holder.Step.Phase != p.Later.Step.Phase && p.Later == p.Last().Provider && len(p.Chain) == 1 {
		return fmt.Sprintf("%s, which is applied only after it, in the %s phase", p.story(), p.Later.Step.Phase)
	}
	return p.story() + p.lateness()
}
