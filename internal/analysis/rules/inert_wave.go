package rules

import (
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
)

func inertWave(p pass) string {
	if p.Mechanism != model.Race || p.Verdict == model.Heals || !p.acrossApps() || p.Chain[0].Waiter.App != p.App {
		return ""
	}
	why := WhyWavesAreInert(p.BrokenOrder)
	if why == "" {
		return ""
	}
	return fmt.Sprintf("%s from %s, which has an earlier sync-wave; but %s", p.story(), p.source(), why)
}

// WhyWavesAreInert says why Argo CD doesn't wait although waves put a race's provider first. It is "" if they don't.
func WhyWavesAreInert(fault *model.BrokenOrder) string {
	consumer, provider := fault.App, fault.Last().Provider.App
	if waiting, awaited := fault.Graph.Branches(consumer, provider); waiting != nil && awaited.Step.Compare(waiting.Step) < 0 {
		switch gate := fault.Graph.World.Argo.AppHealthCheck; {
		case awaited.Child == nil:
			return "a wave doesn't wait for the apps that an ApplicationSet generates"
		case gate.Waits != model.On || gate.Exempt[awaited.Child.Name]:
			return "without a health check for Applications, a wave doesn't wait for a child app"
		default:
			return "the health check for Applications lets a half-synced app through"
		}
	}
	switch {
	case provider.Object.Annotations().Wave() >= consumer.Object.Annotations().Wave():
		return ""
	case consumer.Set != nil || provider.Set != nil:
		return "waves on generated Applications do nothing"
	}
	return "waves order only the objects of one parent, and these two have none in common"
}
