package rules

import (
	_ "embed"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/other.md
var otherDoc string

// Other is the rule for a cause that has no rule of its own, and for an app whose cause can't be seen.
const Other = "other"

func other() Rule {
	return Rule{ID: Other, Doc: otherDoc, Explain: explainOther, Cure: orderCure(nil)}
}

func explainOther(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Sign != model.SignNotOrdering && symptom.Sign != model.SignUnquotedWave {
		return nil
	}
	fault := s.NotOrdering(symptom.Topic, symptom.Text, symptom.Advice)
	if node := s.NodeNamed(symptom.Subject); node != nil && node.Object.Origin.Kind != model.FromEvidence {
		fault.At = NodeAnchor(node, "")
	} else if gap := s.BrokenGap(); gap != nil && gap.Location.File != "" {
		fault.At = model.Anchor{Location: gap.Location}
		fault.Advice += " It doesn't render here either: " + gap.Reason
	}
	return fault
}

// NotOrdering makes the fault for a cause that is known, is not one of order, and has no rule of its own.
func (s *Stuck) NotOrdering(topic, cause, advice string) *model.Fault {
	return s.Advised(Other, model.NotOrdering, topic, "this is not an ordering fault: "+cause, advice)
}
