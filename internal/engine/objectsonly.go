package engine

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// shownByObjects names the apps that only their live objects show to be stuck. It is for saved objects that come with
// no word of any stuck app: a failing pod, or an ApplicationSet that has made no Application.
func shownByObjects(worlds []*model.World, given []model.Evidence, snapshot *model.Snapshot) []model.Evidence {
	namesStuckApp := slices.ContainsFunc(given, func(e model.Evidence) bool { return e.App != "" && !e.Recovered })
	if snapshot == nil || !snapshot.TakenAt.IsZero() || namesStuckApp {
		return nil
	}
	var shown []model.Evidence
	for _, world := range worlds {
		for _, app := range world.Apps {
			if _, isSeen := snapshot.ApplicationOf(app); isSeen {
				continue
			}
			e := model.Evidence{App: app.Name}
			if isOfIdleSet(app, snapshot) || len(evidence.WithTroubles(e, snapshot, app).Symptoms) > 0 {
				shown = append(shown, e)
			}
		}
	}
	return shown
}

// isOfIdleSet reports whether an app's ApplicationSet is live, and no controller has ever looked at it.
func isOfIdleSet(app *model.App, snapshot *model.Snapshot) bool {
	isIdle := func(set *model.LiveObject) bool { return set.Name == app.Set.Name && set.Body.Map("status") == nil }
	return app.Set != nil && slices.ContainsFunc(snapshot.List(argo.Group, argo.ApplicationSetKind, ""), isIdle)
}
