package rules

import (
	_ "embed"
	"fmt"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/failing-health-check.md
var failingHealthCheckDoc string

const failingHealthCheckID = "failing-health-check"

func failingHealthCheck() Rule {
	return Rule{
		ID: failingHealthCheckID, Doc: failingHealthCheckDoc,
		Detect: detectFailingChecks, Topics: []string{"health-check"},
	}
}

// detectFailingChecks gives every app that holds an object of the kind the same fault, so that they make one finding.
func detectFailingChecks(p *Pass) []*model.Fault {
	settings := p.Graph.World.Argo
	if len(settings.FailingChecks) == 0 {
		return nil
	}
	var faults []*model.Fault
	for _, app := range p.Graph.World.Apps {
		seen := map[kube.GroupKind]bool{}
		for _, node := range p.Graph.Nodes[app] {
			kind := node.Ref.GroupKind()
			cause, fails := settings.FailingChecks[kind]
			if !fails || seen[kind] || !node.CountsForAppHealth() || node.Object == app.Object {
				continue
			}
			seen[kind] = true
			id := ID(failingHealthCheckID, kind.String())
			faults = append(faults, &model.Fault{
				ID: id, ExactID: id, Rule: failingHealthCheckID, Verdict: model.Blocks, Graph: p.Graph, App: app,
				Message: fmt.Sprintf("the Lua health check for %s fails in Argo CD, as it does on %s: %s",
					kind.Kind, node.Ref, cause),
				Effect: "once that object is live, each attempt ends with \"error setting app health\"",
				Advice: "Mend the health check" + p.settingsPlace() + ". Without useOpenLibs, a check has only Lua's base " +
					"and table libraries, and os.time and os.date after `local os = require(\"os\")`.",
				At: model.Anchor{Location: settings.Location},
			})
		}
	}
	return faults
}
