package evidence

import "github.com/syncmend/syncmend/internal/kube"

// hydration is a commit that the source hydrator made, with the dry commit that people wrote.
type hydration struct{ dry, hydrated string }

// hydrationOf reads the last one that succeeded from status.sourceHydrator.
func hydrationOf(hydrator kube.Fields) hydration {
	last := hydrator.Map("lastSuccessfulOperation")
	return hydration{dry: word(last["drySHA"]), hydrated: word(last["hydratedSHA"])}
}

// dryCommits leaves out the revisions that are no commits, such as the versions of charts.
func (h hydration) dryCommits(revisions []string) []string {
	var commits []string
	for _, revision := range revisions {
		if revision == h.hydrated {
			revision = h.dry
		}
		if isCommit(revision) {
			commits = append(commits, revision)
		}
	}
	return commits
}
