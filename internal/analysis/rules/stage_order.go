package rules

import (
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
)

func stageOrder(p pass) string {
	if p.Mechanism == model.NoStage && p.Graph.World.Argo.ProgressiveSyncs == model.Off {
		return fmt.Sprintf("ApplicationSet %s leaves the sync of %s to RollingSync, which is ignored while progressive syncs are off", p.App.Set.Name, p.App.Name)
	}
	if p.Mechanism == model.NoStage {
		return fmt.Sprintf("no RollingSync step of ApplicationSet %s selects app %s", p.App.Set.Name, p.App.Name)
	}
	if p.Mechanism != model.LateStage && (p.Mechanism != model.Race || p.Verdict == model.Heals || !p.acrossApps()) {
		return ""
	}
	set, provider := p.App.Set, p.Last().Provider.App
	if provider.Set != set || set == nil || len(p.App.Steps) == 0 || len(provider.Steps) == 0 {
		if p.Mechanism == model.LateStage {
			return fmt.Sprintf("%s from %s, which a later RollingSync step holds back", p.story(), p.source())
		}
		return ""
	}
	own, theirs := p.App.Steps[0]+1, provider.Steps[0]+1
	switch {
	case p.Mechanism == model.LateStage:
		return fmt.Sprintf("%s from %s, which is in RollingSync step %d, after its own step %d", p.story(), p.source(), theirs, own)
	case own == theirs:
		return fmt.Sprintf("%s from %s, and both are in RollingSync step %d", p.story(), p.source(), own)
	}
	return fmt.Sprintf("%s from %s, and the RollingSync steps order nothing while progressive syncs are off", p.story(), p.source())
}
