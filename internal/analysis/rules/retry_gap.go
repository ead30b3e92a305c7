package rules

import (
	_ "embed"
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

//go:embed pages/retry-gap.md
var retryGapDoc string

func retryGap() Rule {
	return Rule{
		ID: "retry-gap", Doc: retryGapDoc,
		Describe: describeRetryGap, DescribeUnclaimed: describeAnyRace, Cure: orderCure(nil),
	}
}

// describeRetryGap takes the races in which the author relied on retries.
func describeRetryGap(o Order) string {
	first, last := o.Chain[0], o.Last()
	healsUnaided := o.Verdict == model.Heals && last.Provider != nil
	switch {
	case o.Mechanism != model.Race || healsUnaided:
		return ""
	case first.Waiter != nil && first.Waiter.Child != nil:
		return fmt.Sprintf("child app %s was Degraded for longer than the retries of %s last, so its later waves never ran",
			first.Waiter.Ref.Name, o.App.Name)
	case last.Provider == nil:
		return fmt.Sprintf("%s, which %s installs from outside the repo, and only retries wait for that",
			o.story(), last.Need.External)
	case first.Waiter.App != o.App:
		return fmt.Sprintf("%s from %s; while it is Degraded, its parent %s spends its retries",
			o.story(), o.source(), o.App.Name)
	case o.App.Retry == nil:
		return ""
	case o.App.Retry.Limit == 0:
		return fmt.Sprintf("%s from %s, and a retry block with no limit means no retries", o.story(), o.source())
	}
	return fmt.Sprintf("%s from %s, and its retry block lasts only %s",
		o.story(), o.source(), text.Duration(o.App.Retry.Window()))
}

// describeAnyRace takes the races for a kind of object that no other rule is about.
func describeAnyRace(o Order) string {
	if o.Mechanism == model.Absent {
		return ""
	}
	return o.sentence()
}
