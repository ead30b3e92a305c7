package engine

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// shareOut reads text that names no app, such as a list of events, together with the stuck apps that other evidence
// names. Each symptom goes to the app whose object it is about. A text that none of them claims is left as it is.
func shareOut(worlds []*model.World, all []model.Evidence) []model.Evidence {
	stuck := slices.DeleteFunc(slices.Clone(all), func(e model.Evidence) bool { return e.App == "" || e.Recovered })
	var shared []model.Evidence
	for _, e := range all {
		var shares []model.Evidence
		for _, named := range stuck {
			if e.App != "" {
				break
			}
			if share, ok := shareOf(worlds, e, named, len(stuck) == 1); ok {
				shares = append(shares, share)
			}
		}
		if shares == nil {
			shares = []model.Evidence{e}
		}
		shared = append(shared, shares...)
	}
	return shared
}

func shareOf(worlds []*model.World, text, named model.Evidence, isOnlyOne bool) (model.Evidence, bool) {
	apps := narrow(appsNamed(worlds, named.App), named)
	if len(apps) == 0 {
		return model.Evidence{}, false
	}
	own := evidence.OwnObjects(named, apps[0])
	mentioned := evidence.MatchApps(text.Text, appNames(worlds))
	isOfAnotherApp := len(mentioned) > 0 && !slices.Contains(mentioned, named.App)
	takesTheRest := isOnlyOne && !isOfAnotherApp
	share := model.Evidence{App: named.App, AppNamespace: named.AppNamespace, Cluster: named.Cluster}
	share.Namespace = named.Namespace
	share.Paths = named.Paths
	share.SawEvents = text.SawEvents
	for _, symptom := range text.Symptoms {
		about := symptom.Troubled()
		_, isOwn := kube.MakerAmong(own, about)
		// An operator or an unseen chart may have made it, unless all that the app runs is known.
		mayBeOwn := about.Name == "" || apps[0].Rendered != model.Full || slices.ContainsFunc(own, isCustomResource)
		if isOwn || (takesTheRest && mayBeOwn) {
			share.Symptoms = append(share.Symptoms, symptom)
		}
	}
	if takesTheRest && !text.SawEvents {
		share.Text = text.Text
		share.Sync = text.Sync
		share.Health = text.Health
		share.Phase = text.Phase
		share.RetriesSpent = text.RetriesSpent
	}
	return share, share.Symptoms != nil || takesTheRest || (text.SawEvents && isOnlyOne)
}

func isCustomResource(ref kube.Ref) bool { return !kube.IsBuiltInGroup(ref.Group) }
