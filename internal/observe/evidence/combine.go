package evidence

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// combine gives each app of one source one entry, and keeps the order in which the source tells of them. What names no
// app joins the only stuck app, or else one nameless entry.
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
			if e.Detailed && !out[i].Detailed {
				absorb(&e, out[i])
				out[i] = e
			} else {
				absorb(&out[i], e)
			}
			continue
		}
		places[id] = len(out)
		out = append(out, e)
	}
	first := slices.IndexFunc(out, func(e model.Evidence) bool { return !e.Recovered })
	nameless.Text = text.Shorten(strings.TrimSpace(strings.Join(slices.Compact(texts), "\n")), MaxTextSize)
	onlyOneStuck := first >= 0 && !model.AnyStuck(out[first+1:])
	switch {
	case texts == nil:
	case onlyOneStuck:
		absorb(&out[first], nameless)
	case len(out) == 0 && (nameless.Text != "" || nameless.Sync != ""), nameless.Symptoms != nil:
		out = append(out, nameless)
	}
	return out
}
