package rules

import (
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// Rank says where a cause stands among the other causes of one stuck app. The highest is reported first.
type Rank int

// The ranks.
const (
	// Suspected is for a guess. It is reported only if nothing names a cause, or in place of the texts that it
	// explains. It never justifies a patch.
	Suspected Rank = iota
	// Differs is for what leaves an app OutOfSync while nothing fails, such as a lasting diff.
	Differs
	// Unready is for an object that gives its own reason for not being healthy. A deadlock leaves objects so too, and
	// it is reported only if nothing fails and the repo shows no deadlock that fits.
	Unready
	// Fails is for an object that is refused or unhealthy. Error texts have this rank too, and come after it.
	Fails
	// Prevents is for what keeps a sync from starting or going on, such as a project's refusal.
	Prevents
	// Supersedes is for what makes every other cause a thing of the past. Nothing of a lower rank is reported.
	Supersedes
)

// Cause is a fault that a rule finds by inspecting a stuck app.
type Cause struct {
	Fault *model.Fault
	Rank  Rank
	// Explains reports whether an error text follows from the fault. Such a text is quoted, and makes no finding of
	// its own. Nil stands for the texts of the rule's Topics.
	Explains func(model.Symptom) bool
}

// Inspect asks every rule about the app, and returns the causes with the highest rank first.
func (s *Stuck) Inspect() []Cause {
	var causes []Cause
	for _, rule := range All() {
		if rule.Inspect == nil {
			continue
		}
		for _, cause := range rule.Inspect(s) {
			if cause.Explains == nil {
				cause.Explains = ofTopic(rule.Topics...)
			}
			causes = append(causes, cause)
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return int(b.Rank - a.Rank) })
	return causes
}

func ofTopic(topics ...string) func(model.Symptom) bool {
	return func(symptom model.Symptom) bool { return slices.Contains(topics, symptom.Topic) }
}

func anyText(model.Symptom) bool { return true }
