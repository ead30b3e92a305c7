package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// unmetNeed explains an error that names something missing. It may come out as a broken order of any rule.
func (s *Stuck) unmetNeed(symptom model.Symptom) *model.Fault {
	waits := slices.DeleteFunc(s.WaitsOf(s.App), func(w model.Wait) bool { return !symptom.ShowsUnmet(w.Need) })
	for _, wait := range waits {
		if wait.Need.Unserved != nil {
			return s.unservedVersion(wait)
		}
	}
	for _, wait := range waits {
		if len(wait.Need.Providers) == 0 {
			return s.fromOutside(wait)
		}
	}
	if len(waits) > 0 {
		provider := waits[0].Need.Providers[0].Node.App
		return s.alreadyCured(symptom, Wanted(waits[0])+" comes in time, from app "+provider.Name)
	}
	mayBeUnrendered := s.App.Rendered != model.Full && symptom.Missing.Name != ""
	if symptom.Sign == model.SignWebhookDown || mayBeUnrendered {
		return s.fromOutside(model.Wait{Waiter: s.NodeNamed(symptom.Subject), Need: s.needShownBy(symptom)})
	}
	missing := cmp.Or(symptom.Missing.String(), symptom.Missing.Group, "that")
	return s.alreadyCured(symptom, "nothing that the app renders here needs "+missing)
}

func (s *Stuck) needShownBy(symptom model.Symptom) *model.Need {
	need := &model.Need{Kind: model.NeedObject, FailsAt: model.AtReadiness, Target: symptom.Missing}
	switch {
	case symptom.Sign == model.SignWebhookDown:
		need.Kind = model.NeedWebhook
		need.FailsAt = model.AtApply
		need.External = s.Known.Declaring(kube.Ref{Kind: "Namespace", Name: symptom.Missing.Namespace})
	case symptom.Missing.Kind == "Secret":
		need.Kind = model.NeedSecret
	}
	need.External = cmp.Or(need.External, s.Known.Declaring(symptom.Missing))
	return need
}

// fromOutside is a race if the settings say that something outside provides the need, and otherwise an absence.
func (s *Stuck) fromOutside(wait model.Wait) *model.Fault {
	chain := []model.Wait{wait}
	if wait.Need.External == "" || wait.Need.Kind == model.NeedProject {
		return s.BrokenOrder(model.BrokenOrder{Mechanism: model.Absent, Verdict: model.Blocks, Chain: chain})
	}
	settings := s.Graph.World.Argo
	inRollingSync := s.App.Set != nil && s.App.Set.Steps > 0 && settings.ProgressiveSyncs == model.On
	window := boot.RetryOf(s.App, settings.Version, inRollingSync).Window()
	verdict := model.Heals
	if window < s.Budget && wait.Need.WouldFailAt() != model.AtReadiness {
		verdict = model.Latches
	}
	return s.BrokenOrder(model.BrokenOrder{Mechanism: model.Race, Verdict: verdict, Window: window, Chain: chain})
}

// unservedVersion words a wrong apiVersion, which fails with the text of a missing CRD.
func (s *Stuck) unservedVersion(wait model.Wait) *model.Fault {
	object := wait.Waiter.Object
	served := strings.Join(needs.ServedVersions(wait.Need.Unserved.Object), ", ")
	message := fmt.Sprintf("%s has version %s, and its CRD serves only %s", object.Ref, object.Version, served)
	fault := s.NotOrdering("api-version", message,
		"Change the object's apiVersion to one that the CRD serves. No wave or retry helps.")
	fault.At = model.Anchor{App: s.App, Object: object, Path: kube.Path{"apiVersion"}}
	return fault
}

// ReportedObject stands for an object that wasn't rendered, and that an error text shows the app to have.
func ReportedObject(ref kube.Ref) *model.Object {
	return &model.Object{Ref: ref, Origin: model.Origin{Kind: model.FromEvidence}}
}
