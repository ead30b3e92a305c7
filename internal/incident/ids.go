package incident

import (
	"context"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
)

// maxIDLookups is the most ids whose branches are looked up one by one. For more, one list takes fewer calls.
const maxIDLookups = 10

// idsOf lists a finding's id, and those that earlier releases gave to its parts.
func idsOf(finding *model.Finding) []string { return append([]string{finding.ID}, finding.Also...) }

func hasID(finding *model.Finding, id string) bool { return slices.Contains(idsOf(finding), id) }

func cures(finding, other *model.Finding) bool {
	return finding != other && hasPatch(finding) && slices.Contains(finding.Fix.Cures, other.ID)
}

// idsOfFix lists the ids under which a finding's patch may have a pull request: its own, and those of the findings that
// share the patch.
func idsOfFix(finding *model.Finding, all []*model.Finding) []string {
	ids := idsOf(finding)
	for _, other := range all {
		sharesPatch := !hasPatch(other) || cures(other, finding)
		if cures(finding, other) && sharesPatch {
			ids = append(ids, idsOf(other)...)
		}
	}
	return ids
}

// pullOf returns the oldest of the open pull requests that have one of the ids.
func (r *run) pullOf(ids []string, open []ownPull) (ownPull, bool) {
	for _, pull := range open {
		if r.inScope(pull) && slices.Contains(ids, pull.ID) {
			return pull, true
		}
	}
	return ownPull{}, false
}

// covers reports whether a pull request's patch is the other's, or cures the other's fault.
func (m marker) covers(other marker) bool {
	return m.Patch == other.Patch || slices.Contains(m.Cures, other.ID)
}

// outranks reports whether a pull request's patch rests on more than the other's, which has these ids. A bare alert
// doesn't overrule the patch that an error text led to, and an alert for one app doesn't narrow a patch for many.
func (m marker) outranks(other marker, ids []string) bool {
	betterProved := m.Basis == model.Observed && other.Basis != model.Observed
	curesMore := slices.ContainsFunc(m.Cures, func(id string) bool {
		return !slices.Contains(ids, id) && !slices.Contains(other.Cures, id)
	})
	return m.Patch != other.Patch && (betterProved || curesMore)
}

// declinedUnderOtherID returns a pull request of this fix that a person closed under another id than the marker's.
func (r *run) declinedUnderOtherID(ctx context.Context, p *patch, m marker, ids []string) (forge.Pull, error) {
	others := slices.Compact(slices.Sorted(slices.Values(slices.Concat(ids, m.Cures))))
	others = slices.DeleteFunc(others, func(id string) bool { return id == m.ID || !findingID.MatchString(id) })
	isThisFix := func(pull ownPull) bool {
		sharesFault := slices.Contains(ids, pull.ID) || slices.Contains(pull.Cures, m.ID)
		return pull.Patch == m.Patch || (sharesFault && slices.Contains(others, pull.ID))
	}
	var declined []ownPull
	var err error
	if len(others) <= maxIDLookups {
		declined, err = r.declinedOf(ctx, others)
	}
	// An alert for another app that the patch reaches leads to the same patch, under an id that this diagnosis lacks.
	mayHaveUnknownID := len(p.finding.Fix.Reach) > 1
	if err == nil && (len(others) > maxIDLookups || mayHaveUnknownID) {
		var listed []ownPull
		listed, err = r.allDeclined(ctx)
		declined = append(declined, listed...)
	}
	if at := slices.IndexFunc(declined, isThisFix); at >= 0 {
		return declined[at].Pull, nil
	}
	return forge.Pull{}, err
}

// declinedOf returns, for each id, its latest pull request if a person closed that.
func (r *run) declinedOf(ctx context.Context, ids []string) ([]ownPull, error) {
	var declined []ownPull
	for _, id := range ids {
		pull, _, err := r.lastOccurrence(ctx, id)
		if err != nil {
			return nil, err
		}
		if m, _ := readMarker(pull.Body); pull.Number != 0 && !pull.Open {
			m.ID = id
			declined = append(declined, ownPull{Pull: pull, marker: m})
		}
	}
	return declined, nil
}

// allDeclined is declinedOf for every id, as far back as the forge lists closed pull requests.
func (r *run) allDeclined(ctx context.Context) ([]ownPull, error) {
	all, err := r.closedPulls(ctx, time.Time{})
	slices.SortFunc(all, func(a, b ownPull) int { return b.Number - a.Number })
	var declined []ownPull
	seen := map[string]bool{}
	for _, pull := range all {
		if !r.inScope(pull) || seen[pull.ID] {
			continue
		}
		seen[pull.ID] = true
		if !pull.Merged && !pull.Withdrawn {
			declined = append(declined, pull)
		}
	}
	return declined, err
}
