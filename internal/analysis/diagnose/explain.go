package diagnose

import (
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/model"
)

// explain sets what the rules see in the app beside its error texts, and goes by the status where neither says enough.
func (q *inquiry) explain() []candidate {
	byRank, symptoms := q.inspect()
	if superseding := byRank[rules.Supersedes]; len(superseding) > 0 {
		return superseding
	}
	fromTexts, vague := q.fromTexts(symptoms)
	failures := slices.Concat(byRank[rules.Prevents], byRank[rules.Fails], fromTexts)
	differences := byRank[rules.Differs]
	if len(failures) > 0 || (len(differences) > 0 && len(vague) == 0) {
		return append(failures, differences...)
	}
	fromStatus := q.fromStatus(vague)
	if suspects := byRank[rules.Suspected]; len(suspects) > 0 && fromStatus[0].Confidence == model.Guess {
		fromStatus = suspects[:1]
	}
	return append(fromStatus, differences...)
}

// inspect returns the causes that the rules see, and the error texts that none of them explains.
func (q *inquiry) inspect() (map[rules.Rank][]candidate, []model.Symptom) {
	byRank := map[rules.Rank][]candidate{}
	left := slices.Clone(q.Evidence.Symptoms)
	for _, cause := range q.Inspect() {
		fault := cause.Fault
		if cause.Rank == rules.Suspected {
			byRank[cause.Rank] = append(byRank[cause.Rank], guess(fault, outsideNamespace))
			continue
		}
		found := candidate{model.Diagnosis{Fault: fault, Confidence: model.Shown}, certain}
		for _, symptom := range q.Evidence.Symptoms {
			if cause.Explains(symptom) {
				found.quote(symptom)
			}
		}
		left = slices.DeleteFunc(left, cause.Explains)
		byRank[cause.Rank] = append(byRank[cause.Rank], found)
	}
	return byRank, left
}
