package rules

import (
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
)

func retryGap(p pass) string {
	if p.Mechanism != model.Race || p.Verdict == model.Heals && p.Last().Provider != nil {
		return ""
	}
	first, last := p.Chain[0], p.Last()
	switch {
	case first.Waiter != nil && first.Waiter.Child != nil:
		return fmt.Sprintf("child app %s was Degraded for longer than the retries of %s last, so its later waves never ran", first.Waiter.Ref.Name, p.App.Name)
	case last.Provider == nil:
		return fmt.Sprintf("%s, which %s installs from outside the repo, and only retries wait for that", p.story(), last.Need.External)
	case first.Waiter.App != p.App:
		return fmt.Sprintf("%s from %s; while it is Degraded, its parent %s spends its retries", p.story(), p.source(), p.App.Name)
	case p.App.Retry == nil:
		return ""
	case p.App.Retry.Limit == 0:
		return fmt.Sprintf("%s from %s, and a retry block with no limit means no retries", p.story(), p.source())
	}
	return fmt.Sprintf("%s from %s, and its retry block lasts only %s", p.story(), p.source(), Span(p.App.Retry.Window()))
}

// anyRace takes the races for an object that no other rule is about.
func anyRace(p pass) string {
	if p.Mechanism == model.Absent {
		return ""
	}
	return p.story() + p.lateness()
}
