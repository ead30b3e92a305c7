package rules

import "github.com/syncmend/syncmend/internal/model"

func waveDeadlock(p pass) string {
	if p.Mechanism != model.LateStep && p.Mechanism != model.Circular && p.Mechanism != model.Hang {
		return ""
	}
	return p.story() + p.lateness()
}
