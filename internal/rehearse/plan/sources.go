package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// chooseSources lets Argo CD render each app that needs only the work tree. For any other, syncmend's render stands in.
func (p *planner) chooseSources() error {
	for index, app := range p.Plan.Apps {
		reason := p.whyNotFromWorkTree(app)
		if reason == "" {
			p.Guard.Apps[app.Name] = ""
			continue
		}
		folder := fmt.Sprintf("app-%d", index)
		p.Guard.Apps[app.Name] = folder
		p.StandIns[folder+"/README"] = nil
		for number, object := range app.Objects {
			data, err := json.Marshal(manifestOf(object))
			if err != nil {
				return fmt.Errorf("%s of %s: %w", object.Ref, app.Name, err)
			}
			p.StandIns[fmt.Sprintf("%s/%05d.json", folder, number)] = data
		}
		how := "syncmend's render"
		if slices.ContainsFunc(app.Objects, func(object *model.Object) bool { return object.StandIn != nil }) {
			how = "the catalog's stand-ins"
		}
		p.Notes.StandIns = append(p.Notes.StandIns, fmt.Sprintf("%s: %s, as %s", app.Name, how, reason))
		for _, gap := range app.Gaps {
			if !gap.Covered {
				p.leaveOut("a part of %s: %s", app.Name, gap.Reason)
			}
		}
	}
	return nil
}

func (p *planner) whyNotFromWorkTree(app *model.App) string {
	for _, source := range app.Sources {
		switch {
		case source.Type == model.Plugin:
			return "a plugin renders it"
		case !source.Local:
			return "its source is outside the repo"
		}
	}
	for _, source := range argo.SourcesOf(app.Object.Body) {
		isURL := func(file string) bool { return strings.Contains(file, "://") }
		if slices.ContainsFunc(source.Fields.Strings("helm", "valueFiles"), isURL) {
			return "its values are outside the repo"
		}
	}
	// A broken app goes to Argo CD, which then words the error. Without the load restrictor it could read any file.
	readsAnyFile := strings.Contains(p.world.Argo.KustomizeBuildOptions, "LoadRestrictionsNone")
	isUnseen := func(gap model.Gap) bool { return !gap.Broken || readsAnyFile }
	isForeign := func(object *model.Object) bool {
		return object.Origin.Remote != "" || object.StandIn != nil || object.Origin.Kind == model.FromEncrypted
	}
	isOtherRevision := func(remark string) bool { return strings.Contains(remark, "which is not the work tree") }
	switch {
	case app.Object.Body.Get("spec", "sourceHydrator") != nil:
		return "a hydrator renders it"
	case slices.ContainsFunc(app.Remarks, isOtherRevision):
		return "it follows another revision than the work tree"
	case slices.ContainsFunc(app.Gaps, isUnseen), slices.ContainsFunc(app.Objects, isForeign),
		slices.Contains(p.Unrenderable, app.Name):
		return "the work tree alone doesn't render it"
	}
	return ""
}
