package rules

import (
	"cmp"
	_ "embed"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/hand-edit.md
var handEditDoc string

const handEditID = "hand-edit"

func handEdit() Rule { return Rule{ID: handEditID, Doc: handEditDoc, Inspect: inspectHandEdits} }

func inspectHandEdits(s *Stuck) []Cause {
	if s.Evidence.Phase == argo.Failed || s.Evidence.Phase == argo.Errored || s.Snapshot == nil {
		return nil
	}
	edits := slices.DeleteFunc(s.Differences(), func(d model.Difference) bool { return d.Cause != model.EditedByHand })
	if len(edits) == 0 {
		return s.deletedByHand()
	}
	first := edits[0]
	var fields []string
	for _, edit := range edits {
		if edit.Object == first.Object {
			fields = append(fields, edit.Field)
		}
	}
	message := listInWords(fields) + " of " + first.Object.String() + " was changed by hand on the cluster"
	if first.Writer != "" {
		message += " (" + first.Writer + ")"
	}
	if len(fields) == 1 && !first.Hidden {
		message += ": it is " + cmp.Or(first.Live, "unset") + ", and Git has " + cmp.Or(first.Git, "none")
	}
	fault := s.editFault(message + s.whyNotUndone())
	fault.Differences = edits
	if node := s.nodeOf(s.App, first.Object); node != nil {
		fault.At = model.Anchor{App: s.App, Object: node.Object, Path: writtenPart(node.Object, first.Path)}
	}
	WithStep(fault, "Ask who made the change, and why. To keep it, commit it; ignoring the field would only hide it. "+
		"To undo it", s.SyncCommand())
	explains := func(symptom model.Symptom) bool {
		isAbout := func(edit model.Difference) bool { return symptom.IsAbout(edit.Object) }
		return isPerpetualDiff(symptom) && slices.ContainsFunc(edits, isAbout)
	}
	return []Cause{{Fault: fault, Rank: Differs, Explains: explains}}
}

// editFault has the id that a lasting diff has when its field is unknown, since that is how this was first reported.
func (s *Stuck) editFault(message string) *model.Fault {
	fault := s.Advised(perpetualDiffID, model.NotOrdering, perpetualDiffID, message, "")
	fault.Rule = handEditID
	return fault
}

func (s *Stuck) whyNotUndone() string {
	if spec := s.liveApp().Spec; spec.Automated() && !spec.SelfHeal {
		return "; self-heal is off, so nothing undoes it"
	}
	return ""
}

// deletedByHand finds an object that this very revision applied, and that is gone. A Job may remove itself.
func (s *Stuck) deletedByHand() []Cause {
	if s.Evidence.Phase != argo.Succeeded || s.Evidence.Stale || s.whyNotUndone() == "" {
		return nil
	}
	for _, resource := range s.liveApp().Status.Resources {
		isGone := resource.Health == argo.Missing || s.Snapshot.Of(s.App).Absent(resource.Ref)
		what := " was deleted on the cluster after the sync"
		if s.resultOf(resource.Ref).Status != argo.ResultSynced {
			// A sync of only some objects lists no others.
			what = " is missing on the cluster, deleted or left out of the last sync"
		}
		if isGone && !resource.Hook && resource.Kind != "Job" && resource.Status == argo.OutOfSync {
			fault := s.editFault(resource.String() + what + s.whyNotUndone())
			fault.At = s.anchorOf(resource.Ref, "")
			WithStep(fault, "If it is meant to go, remove it from Git. To bring it back", s.SyncCommand())
			missesIt := func(symptom model.Symptom) bool { return isSameObject(symptom.Missing, resource.Ref) }
			explains := func(symptom model.Symptom) bool { return isPerpetualDiff(symptom) || missesIt(symptom) }
			if slices.ContainsFunc(s.Evidence.Symptoms, missesIt) {
				return []Cause{{Fault: fault, Rank: Fails, Explains: explains}}
			}
			return []Cause{{Fault: fault, Rank: Differs, Explains: explains}}
		}
	}
	return nil
}
