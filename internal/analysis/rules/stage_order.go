package rules

import (
	_ "embed"
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/stage-order.md
var stageOrderDoc string

const stageOrderID = "stage-order"

func stageOrder() Rule {
	return Rule{
		ID: stageOrderID, Doc: stageOrderDoc, Describe: describeStageOrder, Cure: orderCure(adviseOnProgressiveSyncs),
	}
}

func describeStageOrder(o Order) string {
	switch {
	case o.Mechanism == model.NoStage && o.Graph.World.Argo.ProgressiveSyncs == model.Off:
		return fmt.Sprintf("ApplicationSet %s leaves the sync of %s to RollingSync, which is ignored while progressive "+
			"syncs are off", o.App.Set.Name, o.App.Name)
	case o.Mechanism == model.NoStage:
		return fmt.Sprintf("no RollingSync step of ApplicationSet %s selects app %s", o.App.Set.Name, o.App.Name)
	case o.Mechanism != model.LateStage && !o.isLostRaceAcrossApps():
		return ""
	}
	provider, need := o.ProviderApp(), o.story()+" from "+o.source()
	bothHaveSteps := o.App.Set != nil && provider.Set == o.App.Set && len(o.App.Steps) > 0 && len(provider.Steps) > 0
	if !bothHaveSteps && o.Mechanism == model.LateStage {
		return need + ", which a later RollingSync step holds back"
	}
	if !bothHaveSteps {
		return ""
	}
	own, theirs := o.App.Steps[0]+1, provider.Steps[0]+1
	switch {
	case o.Mechanism == model.LateStage:
		return fmt.Sprintf("%s, which is in RollingSync step %d, after its own step %d", need, theirs, own)
	case own == theirs:
		return fmt.Sprintf("%s, and both are in RollingSync step %d", need, own)
	}
	return need + ", and the RollingSync steps order nothing while progressive syncs are off"
}

func adviseOnProgressiveSyncs(p *Pass, fault *model.Fault) Advice {
	settings := p.Graph.World.Argo
	isNeverSynced := fault.Order.Mechanism == model.NoStage && settings.ProgressiveSyncs == model.Off
	isUnordered := fault.Order.Mechanism == model.Race && settings.ProgressiveSyncs != model.On
	if !isNeverSynced && !isUnordered {
		return Advice{}
	}
	settings.ProgressiveSyncs = model.On
	if deadlock := p.deadlockUnder(settings); deadlock != "" {
		return Advice{BesidePatch: true, Text: "Don't enable progressive syncs yet: with them, " + deadlock + "."}
	}
	return Advice{
		BesidePatch: true,
		Text: "To make the steps count, enable progressive syncs" + p.settingsPlace() + " and restart the ApplicationSet " +
			"controller. That turns on every RollingSync strategy; a boot played with it has no deadlock.",
		Snippet: "# argocd-cmd-params-cm\napplicationsetcontroller.enable.progressive.syncs: \"true\"\n",
	}
}
