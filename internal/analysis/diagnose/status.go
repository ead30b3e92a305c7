package diagnose

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// fromStatus explains an app for which no error text names a cause. An alert alone proves little, since most stuck
// apps have no ordering fault: only what blocks, or latches on a visible provider, is enough for a patch.
func (q *inquiry) fromStatus(vague []model.Symptom) []candidate {
	if found, ok := q.fromBrokenRender(); ok {
		return []candidate{found}
	}
	candidates := slices.Concat(q.fitting(len(vague) > 0), q.outsideSuspects())
	slices.SortStableFunc(candidates, byRank)
	if len(candidates) > 0 && candidates[0].rank >= providerBlocks {
		return candidates
	}
	for _, symptom := range vague {
		// A doubtful need of the very object that failed is a better guess than none.
		at := slices.IndexFunc(candidates, func(c candidate) bool {
			if c.rank != doubtful || symptom.Subject.Name == "" {
				return false
			}
			return c.Fault.Order.Waiting != nil && symptom.IsAbout(c.Fault.Order.Waiting.Ref)
		})
		if at >= 0 {
			return []candidate{q.bestGuess(slices.Concat(candidates[at:at+1], candidates[:at], candidates[at+1:]), vague)}
		}
		if found, ok := q.fromVagueSymptom(symptom); ok {
			return []candidate{found}
		}
	}
	if found, ok := q.fromFinishedSync(); ok {
		return []candidate{found}
	}
	if len(candidates) > 0 && candidates[0].JustifiesPatch() {
		return candidates[:1] // the app's other races join it as its family
	}
	return []candidate{q.bestGuess(candidates, vague)}
}

func (q *inquiry) fromBrokenRender() (candidate, bool) {
	gap := q.BrokenGap()
	wasCompared := q.Evidence.Sync == argo.OutOfSync || q.Evidence.Sync == argo.Synced
	if gap == nil || wasCompared {
		return candidate{}, false
	}
	fault := q.NotOrdering("render", "the app doesn't render: "+gap.Reason,
		"Mend that file. Until then Argo CD can't compare the app, and shows its sync status as Unknown.")
	fault.At.Location = gap.Location
	return likely(fault, certain), true
}

// fitting ranks the faults that would give the reported status.
func (q *inquiry) fitting(hasSymptoms bool) []candidate {
	var refused, found []candidate
	for _, fault := range q.faults {
		order := fault.Order
		switch {
		case fault.Refused && q.Evidence.Sync != argo.Synced, order == nil && fault.Verdict == model.Blocks:
			refused = append(refused, likely(fault, blocking))
		case order == nil || order.Outranked || !q.fitsStatus(order):
		case isDoubtful(order) && order.Verdict != model.Blocks:
		default:
			found = append(found, q.rankOrder(fault, hasSymptoms))
		}
	}
	// Of several races, the first that the sync would lose.
	slices.SortStableFunc(found, func(a, b candidate) int { return int(failsAt(a.Fault) - failsAt(b.Fault)) })
	// Validation comes first, so if that race may have been lost, a later one is no better a guess.
	if slices.ContainsFunc(found, func(c candidate) bool { return c.rank == mayLatch && c.Fault.App == q.App }) {
		for i, c := range found {
			if c.rank == latching {
				found[i] = guess(c.Fault, mayLatch)
			}
		}
	}
	return append(refused, found...)
}

func (q *inquiry) rankOrder(fault *model.Fault, hasSymptoms bool) candidate {
	isOwn := fault.App == q.App
	switch {
	case isDoubtful(fault.Order), q.MayBeDormant(fault.Order):
		return guess(fault, doubtful)
	case fault.Verdict != model.Heals && !isOwn && !q.isHeldBy(fault.Order):
		return guess(fault, providerMayBlock)
	case fault.Verdict == model.Blocks && !isOwn:
		return likely(fault, providerBlocks)
	case fault.Verdict == model.Blocks:
		return likely(fault, blocking)
	case fault.Verdict == model.Heals || hasSymptoms: // a lost race would have left its own error
		return guess(fault, healing)
	case failsAt(fault) == model.AtValidation && q.Evidence.Health == "":
		return guess(fault, mayLatch)
	case isOwn:
		return likely(fault, latching)
	}
	return likely(fault, providerLatches)
}

// isHeldBy reports whether another app's fault must hold this one, as it does a parent or a later RollingSync step.
// A mere consumer may be on a cluster where the provider has long been running, unless it has never synced.
func (q *inquiry) isHeldBy(order *model.BrokenOrder) bool {
	isPartOfIt := order.AnyWait(func(w model.Wait) bool { return w.Waiter != nil && w.Waiter.App == q.App })
	sharesRollout := q.App.Set != nil && q.App.Set.Steps > 0 && q.App.Set == order.App.Set
	return isPartOfIt || sharesRollout || order.App.Within(q.App) || q.Evidence.Health == argo.Missing
}

func failsAt(fault *model.Fault) model.FailurePoint {
	if need := fault.Order.Last().Need; need != nil {
		return need.WouldFailAt()
	}
	return model.AtApply
}
