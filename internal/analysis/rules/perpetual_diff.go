package rules

import (
	"cmp"
	_ "embed"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/perpetual-diff.md
var perpetualDiffDoc string

const perpetualDiffID = "perpetual-diff"

func perpetualDiff() Rule {
	return Rule{ID: perpetualDiffID, Doc: perpetualDiffDoc, Explain: explainPerpetualDiff}
}

func explainPerpetualDiff(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Sign != model.SignPerpetualDiff {
		return nil
	}
	fault := s.Advised(perpetualDiffID, model.NotOrdering, symptom.Topic,
		"the sync succeeds, and the app stays OutOfSync", symptom.Advice)
	var differing *model.Node
	for _, ref := range s.Evidence.OutOfSync {
		differing = cmp.Or(differing, s.NodeNamed(ref))
	}
	if differing != nil {
		fault.Message = "the sync succeeds, and " + differing.Ref.String() + " stays OutOfSync"
		fault.At = NodeAnchor(differing, "")
	}
	switch {
	case differing != nil && differing.Object.Volatile:
		fault.Advice = differing.Ref.String() + " comes out differently on each render. Pin the random value. " +
			symptom.Advice
	case s.App.HasOption(argo.ServerSideApply):
		fault.Advice = "The app has " + argo.ServerSideApply + ", under which defaults inside lists count as a " +
			"difference. Write them out, or keep that option to the objects that need it. " + symptom.Advice
	}
	return fault
}
