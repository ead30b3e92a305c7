package evidence

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// Gather puts the evidence of several sources into one list, which is the same whatever their order: the stuck apps by
// name, then the recovered ones. Entries that are plainly about one app are joined. The others stay apart, since only
// the repo can tell which app they mean.
func Gather(all []model.Evidence) []model.Evidence {
	byName := map[string][]model.Evidence{}
	var gathered []model.Evidence
	for _, e := range all {
		if e.App == "" {
			gathered = append(gathered, e)
		} else {
			byName[e.App] = append(byName[e.App], e)
		}
	}
	for _, namesakes := range byName {
		for _, aboutOneApp := range groupByApp(namesakes) {
			gathered = append(gathered, Join(aboutOneApp))
		}
	}
	slices.SortFunc(gathered, func(a, b model.Evidence) int {
		if order := cmp.Or(score(a.Recovered)-score(b.Recovered), cmp.Compare(a.App, b.App)); order != 0 {
			return order
		}
		return bestFirst(a, b)
	})
	return gathered
}

// A place tells apart the apps that have the same name. Either part may be unknown.
type place struct{ appNamespace, cluster string }

func placeOf(e model.Evidence) place { return place{e.AppNamespace, e.Cluster} }

// narrows reports whether p says all that other does.
func (p place) narrows(other place) bool {
	return cmp.Or(other.appNamespace, p.appNamespace) == p.appNamespace && cmp.Or(other.cluster, p.cluster) == p.cluster
}

// groupByApp lets an entry that omits its namespace or cluster join the app that it fits, if only one does.
func groupByApp(namesakes []model.Evidence) map[place][]model.Evidence {
	var exact []place
	for _, e := range namesakes {
		at := placeOf(e)
		if !slices.ContainsFunc(exact, func(known place) bool { return known.narrows(at) }) {
			exact = append(slices.DeleteFunc(exact, at.narrows), at)
		}
	}
	groups := map[place][]model.Evidence{}
	for _, e := range namesakes {
		at := placeOf(e)
		fitting := slices.DeleteFunc(slices.Clone(exact), func(known place) bool { return !known.narrows(at) })
		if len(fitting) == 1 {
			at = fitting[0]
		}
		groups[at] = append(groups[at], e)
	}
	return groups
}
