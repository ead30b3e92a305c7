package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// Join merges what several sources say about one app. The order of its input doesn't count, and is left as it is.
//
// Where sources disagree, the cluster outranks a file, a whole Application outranks a bare alert, and between equals
// a stuck app outranks a recovered one. The best source decides whether the app has recovered, and those that say
// otherwise tell of another time and are left out. The rest add what the better ones don't know.
func Join(aboutOneApp []model.Evidence) model.Evidence {
	if len(aboutOneApp) == 0 {
		return model.Evidence{}
	}
	sources := slices.SortedFunc(slices.Values(aboutOneApp), bestFirst)
	joined := sources[0]
	texts := []string{joined.Text}
	for _, more := range sources[1:] {
		if more.Recovered != joined.Recovered {
			continue
		}
		absorb(&joined, more)
		if !slices.Contains(texts, more.Text) {
			texts = append(texts, more.Text)
		}
	}
	joined.Text = text.Shorten(strings.TrimSpace(strings.Join(texts, "\n")), MaxTextSize)
	return joined
}

// bestFirst is a total order: only sources that say the very same compare as equal.
func bestFirst(a, b model.Evidence) int {
	if order := slices.Compare(rank(b), rank(a)); order != 0 {
		return order
	}
	// Evidence holds nothing that JSON can't encode.
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Compare(first, second)
}

// rank lists the merits of a source, the weightiest first.
func rank(e model.Evidence) []int {
	return []int{
		score(e.Fresh),
		score(e.Detailed),
		score(!e.Recovered),
		score(e.Healthy()),
		len(e.Live) + len(e.OutOfSync),
		score(e.Phase != ""),
		len(e.Symptoms),
	}
}

func score(merit bool) int {
	if merit {
		return 1
	}
	return 0
}

// absorb adds to e what more knows and e doesn't. It writes to no slice that e may share with its source.
func absorb(e *model.Evidence, more model.Evidence) {
	if sameOperation(*e, more) {
		e.Phase = cmp.Or(e.Phase, more.Phase)
		e.RetriesSpent = e.RetriesSpent || more.RetriesSpent
		e.Stale = e.Stale || more.Stale
		if e.Attempted == nil && e.Since.IsZero() {
			e.Attempted = more.Attempted
			e.Since = more.Since
		}
	}
	e.App = cmp.Or(e.App, more.App)
	e.AppNamespace = cmp.Or(e.AppNamespace, more.AppNamespace)
	e.Cluster = cmp.Or(e.Cluster, more.Cluster)
	e.Namespace = cmp.Or(e.Namespace, more.Namespace)
	e.Repo = cmp.Or(e.Repo, more.Repo)
	e.TargetRevision = cmp.Or(e.TargetRevision, more.TargetRevision)
	e.Sync = cmp.Or(e.Sync, more.Sync)
	e.Health = cmp.Or(e.Health, more.Health)
	e.Revision = cmp.Or(e.Revision, more.Revision)
	e.Detailed = e.Detailed || more.Detailed
	e.SawEvents = e.SawEvents || more.SawEvents
	e.Symptoms = Merge(slices.Clone(e.Symptoms), more.Symptoms)
	if e.Paths == nil {
		e.Paths = more.Paths
	}
	if e.Compared == nil {
		e.Compared = more.Compared
	}
	absorbObjects(e, more)
}

// sameOperation reports whether what more says of the last operation can be true beside what e says.
func sameOperation(e, more model.Evidence) bool {
	if !e.Detailed {
		return e.Phase == "" || more.Phase == "" || e.Phase == more.Phase || more.Detailed
	}
	otherRevision := e.Revision != "" && more.Revision != "" && differ([]string{e.Revision}, []string{more.Revision})
	return e.Phase == more.Phase && !otherRevision
}

// absorbObjects takes only the objects that e says nothing of, so that an older source can't bring one back to life.
func absorbObjects(e *model.Evidence, more model.Evidence) {
	known := map[kube.Ref]bool{}
	for _, ref := range slices.Concat(e.Live, e.OutOfSync) {
		known[ref] = true
	}
	withUnknown := func(list, others []kube.Ref) []kube.Ref {
		list = slices.Clip(list)
		for _, ref := range others {
			if !known[ref] {
				list = append(list, ref)
			}
		}
		return list
	}
	e.Live = withUnknown(e.Live, more.Live)
	e.OutOfSync = withUnknown(e.OutOfSync, more.OutOfSync)
}
