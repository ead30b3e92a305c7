package diagnose

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// explain sets what the rules see in the app beside its error texts, and goes by the status where neither says enough.
func (q *inquiry) explain() []candidate {
	for _, symptom := range q.Evidence.Symptoms {
		for _, found := range q.confirmedBy(symptom) {
			if found.JustifiesPatch() {
				q.Confirmed = append(q.Confirmed, found.Fault)
			}
		}
	}
	byRank, symptoms := q.inspect()
	if superseding := byRank[rules.Supersedes]; len(superseding) > 0 {
		return superseding
	}
	fromTexts, vague := q.fromTexts(withoutConsequences(symptoms))
	failures := slices.Concat(byRank[rules.Prevents], byRank[rules.Fails], fromTexts)
	unready, differences := byRank[rules.Unready], byRank[rules.Differs]
	if len(failures) > 0 {
		return slices.Concat(q.withArrival(failures), differences)
	}
	isUnhealthy := q.Evidence.Health == argo.Degraded || len(vague) > 0 || len(unready) > 0
	if len(differences) > 0 && !isUnhealthy {
		return differences
	}
	found := q.fromStatus(vague)
	switch suspects := byRank[rules.Suspected]; {
	case len(unready) > 0 && !q.outranksOwnReason(found[0], unready[0]):
		found = unready
	case len(differences) > 0 && len(vague) == 0 && found[0].Confidence == model.Guess:
		return differences
	case len(suspects) > 0 && (found[0].Confidence == model.Guess || onlyBlamesPods(found[0])):
		found = suspects[:1]
	}
	return slices.Concat(q.withArrival(found), differences)
}

// onlyBlamesPods is true of the answer for a finished sync that names no cause.
func onlyBlamesPods(found candidate) bool {
	return found.Confidence == model.Likely && found.Fault.Rule == rules.Other && found.Fault.Next != ""
}

// outranksOwnReason reports whether a fault of the repo is why an object is unready, whatever reason that gives.
func (q *inquiry) outranksOwnReason(ofRepo, own candidate) bool {
	if child := own.Fault.HeldBy; child != nil {
		if _, isSeen := q.Snapshot.ApplicationOf(child); isSeen {
			return ofRepo.JustifiesPatch() && ofRepo.Fault.App == q.App && ofRepo.Fault.Verdict == model.Blocks
		}
	}
	// On a first sync, a need that we only guessed is the likelier reason for a failure.
	isFirstSync := q.Evidence.Health == argo.Missing || !q.Evidence.Detailed
	return ofRepo.JustifiesPatch() || (ofRepo.rank == doubtful && isFirstSync)
}

// withArrival tells, with a race that was lost, that its provider has come since.
func (q *inquiry) withArrival(found []candidate) []candidate {
	if order := found[0].Fault.Order; order != nil && order.Mechanism == model.Race {
		if arrived := q.Arrived(); arrived != "" {
			found[0].Advice = "The retries are spent, and " + arrived + ". So one more sync ends this outage, and the " +
				"cure is for the next time: " + q.SyncCommand()
		}
	}
	return found
}

// inspect returns the causes that the rules see, and the error texts that none of them explains.
func (q *inquiry) inspect() (map[rules.Rank][]candidate, []model.Symptom) {
	byRank := map[rules.Rank][]candidate{}
	left := slices.Clone(q.Evidence.Symptoms)
	for _, cause := range q.Inspect() {
		found := candidate{model.Diagnosis{Fault: cause.Fault, Confidence: model.Shown}, certain}
		if cause.Rank == rules.Suspected {
			found = guess(cause.Fault, outsideNamespace)
			if slices.ContainsFunc(left, cause.Explains) {
				found.rank = certain
				cause.Rank = rules.Fails
			}
		}
		for _, symptom := range q.Evidence.Symptoms {
			if cause.Explains(symptom) {
				found.quote(symptom)
			}
		}
		left = slices.DeleteFunc(left, func(symptom model.Symptom) bool {
			// What else an unready object says may name a cause, or confirm a fault of the repo.
			saysMore := symptom.Sign == model.SignNotOrdering || isVague(symptom) || len(q.confirmedBy(symptom)) > 0
			return cause.Explains(symptom) && (cause.Rank != rules.Unready || !saysMore)
		})
		byRank[cause.Rank] = append(byRank[cause.Rank], found)
	}
	return byRank, left
}

// withoutConsequences drops a crash that another symptom of the same object accounts for.
func withoutConsequences(symptoms []model.Symptom) []model.Symptom {
	return slices.DeleteFunc(slices.Clone(symptoms), func(symptom model.Symptom) bool {
		isLoose := symptom.Topic == "crash" || symptom.Topic == "mount"
		return isLoose && slices.ContainsFunc(symptoms, func(other model.Symptom) bool {
			killsIt := other.Topic == "probe" && symptom.Container == "" && !strings.Contains(other.Text, "Readiness")
			saysMore := other.Topic != symptom.Topic && (killsIt || !isVague(other))
			return saysMore && other.Troubled().Name == symptom.Subject.Name
		})
	})
}
