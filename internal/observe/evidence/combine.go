package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

// combine gives each app one entry. What names no app joins the only stuck app, or else one nameless entry.
func combine(all []model.Evidence) []model.Evidence {
	type identity struct {
		app, namespace, cluster string
		recovered               bool
	}
	var out []model.Evidence
	var nameless model.Evidence
	var texts []string
	places := map[identity]int{}
	for _, e := range all {
		if e.App == "" && !e.Recovered {
			texts = append(texts, e.Text)
			absorb(&nameless, e)
			continue
		}
		id := identity{e.App, e.AppNamespace, e.Cluster, e.Recovered}
		if i, seen := places[id]; seen {
			absorb(&out[i], e)
			continue
		}
		places[id] = len(out)
		out = append(out, e)
	}
	stuck := func(e model.Evidence) bool { return !e.Recovered }
	first := slices.IndexFunc(out, stuck)
	nameless.Text = shorten(strings.TrimSpace(strings.Join(slices.Compact(texts), "\n")), MaxTextSize)
	switch {
	case texts == nil:
	case first >= 0 && !slices.ContainsFunc(out[first+1:], stuck):
		absorb(&out[first], nameless)
	case len(out) == 0 && (nameless.Text != "" || nameless.Sync != ""), nameless.Symptoms != nil:
		out = append(out, nameless)
	}
	return out
}

// absorb adds to e what more knows and e doesn't.
func absorb(e *model.Evidence, more model.Evidence) {
	e.Cluster, e.Namespace, e.Repo = cmp.Or(e.Cluster, more.Cluster), cmp.Or(e.Namespace, more.Namespace), cmp.Or(e.Repo, more.Repo)
	e.Sync, e.Health, e.Phase = cmp.Or(e.Sync, more.Sync), cmp.Or(e.Health, more.Health), cmp.Or(e.Phase, more.Phase)
	e.Revision = cmp.Or(e.Revision, more.Revision)
	e.Detailed, e.RetriesSpent, e.Stale = e.Detailed || more.Detailed, e.RetriesSpent || more.RetriesSpent, e.Stale || more.Stale
	e.Symptoms = Merge(e.Symptoms, more.Symptoms)
	if e.Paths == nil {
		e.Paths = more.Paths
	}
	if e.Live == nil && e.OutOfSync == nil {
		e.Live, e.OutOfSync = more.Live, more.OutOfSync
	}
}
