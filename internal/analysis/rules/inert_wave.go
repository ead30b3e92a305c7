package rules

import (
	_ "embed"
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/inert-wave.md
var inertWaveDoc string

func inertWave() Rule {
	return Rule{ID: "inert-wave", Doc: inertWaveDoc, Describe: describeInertWave, Cure: orderCure(adviseOnHealthCheck)}
}

func describeInertWave(o Order) string {
	if !o.isLostRaceAcrossApps() || o.Chain[0].Waiter.App != o.App {
		return ""
	}
	why := whyWavesAreInert(o.Graph, o.App, o.ProviderApp())
	if why == "" {
		return ""
	}
	return fmt.Sprintf("%s from %s, which has an earlier sync-wave; but %s", o.story(), o.source(), why)
}

// whyWavesAreInert says why Argo CD doesn't wait although waves put the provider first. It is "" if they don't.
func whyWavesAreInert(graph *model.Graph, consumer, provider *model.App) string {
	if waiting, awaited := graph.Branches(consumer, provider); waiting != nil && awaited.Step.Compare(waiting.Step) < 0 {
		switch check := graph.World.Argo.AppHealthCheck; {
		case awaited.Child == nil:
			return "a wave doesn't wait for the apps that an ApplicationSet generates"
		case check.Waits != model.On || check.Exempt[awaited.Child.Name]:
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

const applicationHealthCheck = `# argocd-cm
resource.customizations.health.argoproj.io_Application: |
  local s = obj.status
  if s and s.health and s.sync and s.health.status == "Healthy" and s.sync.status == "Synced"
      and (s.operationState == nil or s.operationState.phase == "Succeeded") then
    return { status = "Healthy" }
  end
  return { status = "Progressing", message = "waiting for the app to be Synced and Healthy" }
`

// adviseOnHealthCheck tells how to get the order that the author wanted. The patch is only a retry.
func adviseOnHealthCheck(p *Pass, fault *model.Fault) Advice {
	_, awaited := p.Graph.Branches(fault.App, fault.Order.ProviderApp())
	if isUnparented := awaited == nil || awaited.Child == nil; isUnparented && p.Graph.World.Argo.Version.Before(2, 6) {
		// RollingSync came with Argo CD 2.6.
		return Advice{BesidePatch: true, Text: "For an order that Argo CD keeps, put both apps under one parent that has " +
			"a health check for Applications."}
	}
	if awaited == nil || awaited.Child == nil {
		return Advice{BesidePatch: true, Text: "For an order that Argo CD keeps, put both apps in one ApplicationSet with " +
			"RollingSync steps, or under one parent that has a health check for Applications."}
	}
	settings := p.Graph.World.Argo
	if check := settings.AppHealthCheck; check.Waits == model.On {
		return adviseOnExistingCheck(p, check, awaited.Child)
	}
	settings.AppHealthCheck = model.AppHealthCheck{Waits: model.On, NeedsSynced: true}
	if deadlock := p.deadlockUnder(settings); deadlock != "" {
		return Advice{BesidePatch: true, Text: "Don't turn on a health check that makes these waves count yet: it wakes " +
			"every dormant wave, and then " + deadlock + "."}
	}
	return Advice{
		BesidePatch: true,
		Text: "To make the waves count, give Argo CD this health check" + p.settingsPlace() + ". It wakes every dormant " +
			"wave; a boot played with it has no deadlock. Its price is that a child which never turns Synced holds its " +
			"parent for good.",
		Snippet: applicationHealthCheck,
	}
}

// adviseOnExistingCheck is for a repo whose waves count already, and whose check lets this provider through.
func adviseOnExistingCheck(p *Pass, check model.AppHealthCheck, provider *model.App) Advice {
	if check.Exempt[provider.Name] {
		return Advice{BesidePatch: true, Text: "The health check for Applications" + p.settingsPlace() + " lets " +
			provider.Name + " through whatever its state. For a strict order, have the check cover that app."}
	}
	gap := "The waves count already, but the health check for Applications" + p.settingsPlace() + " passes a child " +
		"that is Healthy and not yet Synced. "
	today, strict := p.Graph.World.Argo, p.Graph.World.Argo
	strict.AppHealthCheck.NeedsSynced = true
	if deadlock := p.deadlockUnder(strict); deadlock != "" && deadlock != p.deadlockUnder(today) {
		return Advice{BesidePatch: true, Text: gap + "Leave it so for now: under a stricter one, " + deadlock + "."}
	}
	return Advice{
		BesidePatch: true,
		Text: gap + "This stricter one waits for both; a boot played with it has no new deadlock. Its price is that a " +
			"child which never turns Synced holds its parent for good.",
		Snippet: applicationHealthCheck,
	}
}
