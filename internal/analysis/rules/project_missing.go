package rules

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/project-missing.md
var projectMissingDoc string

func projectMissing() Rule {
	return Rule{
		ID: "project-missing", Doc: projectMissingDoc,
		Describe: describeWhenLate(model.NeedProject), Cure: orderCure(adviseOnAbsentProject),
	}
}

func adviseOnAbsentProject(p *Pass, fault *model.Fault) Advice {
	if fault.Order.Mechanism != model.Absent {
		return Advice{}
	}
	var names []string
	for app, need := range p.Graph.Project {
		if !need.Assumed() {
			names = append(names, app.Project)
		}
	}
	slices.Sort(names)
	known := ""
	if len(names) > 0 {
		known = " (the repo has " + strings.Join(slices.Compact(names), ", ") + ")"
	}
	return Advice{Text: "Add " + Wanted(fault.Order.Last()) + ", or name a project that exists" + known +
		". What a project may deploy is a person's decision."}
}
