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
	"github.com/syncmend/syncmend/internal/text/escape"
)

// unmetNeed explains an error that names something missing. It may come out as a broken order of any rule.
func (s *Stuck) unmetNeed(symptom model.Symptom) *model.Fault {
	fault := s.explainLack(symptom)
	isUntrusted := symptom.Sign == model.SignWebhookDown && mentions(symptom, "unknown authority")
	if isUntrusted && fault.Order != nil && fault.Order.Mechanism == model.Absent {
		fault.Message = "the API server doesn't trust the certificate of the webhook behind " + symptom.Missing.String() +
			", so it refuses " + s.NameOf(symptom.Subject)
		fault.Advice = "The caBundle in the webhook's configuration doesn't fit the certificate that its pods serve, as " +
			"when a chart makes a new one on each render. Bring the two in line, restart those pods, and sync again."
	}
	return fault
}

func (s *Stuck) explainLack(symptom model.Symptom) *model.Fault {
	waits := slices.DeleteFunc(s.WaitsOf(s.App), func(w model.Wait) bool { return !symptom.ShowsUnmet(w.Need) })
	for _, wait := range waits {
		if wait.Need.Unserved != nil {
			return s.unservedVersion(wait, needs.ServedVersions(wait.Need.Unserved.Object))
		}
		if wait.Waiter != nil && s.lacksVersion(wait) {
			return s.unservedVersion(wait, s.versionsServed(wait))
		}
	}
	for _, wait := range waits {
		if len(wait.Need.Providers) == 0 {
			return s.pointedAtReference(s.fromOutside(wait), wait)
		}
	}
	if len(waits) > 0 {
		return s.notDelivered(symptom, waits[0])
	}
	mayBeUnrendered := s.App.Rendered != model.Full && symptom.Missing.Name != ""
	if symptom.Sign == model.SignWebhookDown || mayBeUnrendered {
		return s.byStatusList(s.unmetOutside(symptom), symptom)
	}
	missing := cmp.Or(symptom.Missing.String(), symptom.Missing.Group, "that")
	return s.alreadyCured(symptom, "nothing that the app renders here needs "+missing)
}

// pointedAtReference shows the line that names an absent object, and an object of the app that may have been meant.
func (s *Stuck) pointedAtReference(fault *model.Fault, wait model.Wait) *model.Fault {
	target := wait.Need.Target
	if wait.Waiter == nil || (wait.Need.Kind != model.NeedSecret && wait.Need.Kind != model.NeedObject) {
		return fault
	}
	fault.At = NodeAnchor(wait.Waiter, target.Name)
	isRead := func(node *model.Node) bool {
		return slices.ContainsFunc(s.WaitsOf(s.App), func(w model.Wait) bool { return w.Need.Target == node.Ref })
	}
	var unread []kube.Ref
	for _, node := range s.Graph.Nodes[s.App] {
		if node.Ref.Kind == target.Kind && !isRead(node) {
			unread = append(unread, node.Ref)
		}
	}
	switch at := slices.IndexFunc(unread, func(ref kube.Ref) bool { return ref.Name == target.Name }); {
	case at >= 0:
		fault.Message = wait.Waiter.Ref.String() + " needs " + target.String() + " in the namespace " + target.Namespace +
			", and the app puts it in the namespace " + unread[at].Namespace
		fault.Advice = "Put it in the namespace " + target.Namespace + ", or add a copy there."
	case len(unread) == 1:
		fault.Message += "; the app has " + unread[0].String() + ", to which none of its objects refers"
		fault.Advice = "If " + unread[0].Name + " is meant, correct the reference. Otherwise create " + target.String() +
			", or get whatever should make it running."
	}
	return fault
}

// FollowsFromMaker reports whether a symptom only misses an object whose maker has an error of its own.
func (s *Stuck) FollowsFromMaker(symptom model.Symptom) bool {
	maker := s.providerOf(symptom.Missing)
	if symptom.Sign != model.SignNoObject || maker == nil {
		return false
	}
	return slices.ContainsFunc(s.Evidence.Symptoms, func(other model.Symptom) bool {
		return other.Sign == model.SignNotOrdering && aboutObject(maker.Ref)(other)
	})
}

// idsOfUnmet are the ids that an error has when it is read as a matter of order.
func (s *Stuck) idsOfUnmet(symptom model.Symptom) []string {
	ids := []string{s.unmetNeed(symptom).ID}
	for _, wait := range s.WaitsOf(s.App) {
		if symptom.ShowsUnmet(wait.Need) && len(wait.Need.Providers) > 0 {
			wait.Provider = wait.Need.Providers[0].Node
			race := model.BrokenOrder{Mechanism: model.Race, Graph: s.Graph, App: s.App, Chain: []model.Wait{wait}}
			ids = append(ids, orderID(&race, stableName))
		}
	}
	return ids
}

// notDelivered explains an error that misses what the repo provides in time.
func (s *Stuck) notDelivered(symptom model.Symptom, wait model.Wait) *model.Fault {
	provider := wait.Need.Providers[0].Node
	isMadeFromIt := wait.Need.Kind == model.NeedSecret && provider.Ref.Kind != "Secret" && !provider.Implied
	var fault *model.Fault
	switch {
	case isMadeFromIt && s.isLive(provider):
		fault = s.NotOrdering(symptom.Topic, s.NameOf(symptom.Subject)+" needs "+wait.Need.Target.String()+", which "+
			provider.Ref.String()+" should make and hasn't", "")
		WithStep(fault, "Its status and events say why", kubectlOn("describe", provider.Ref))
		fault.At = NodeAnchor(provider, "")
	case s.HasLongBeenHealthy(provider.App):
		fault = s.NotOrdering(symptom.Topic, s.NameOf(symptom.Subject)+" doesn't get "+Wanted(wait)+", although app "+
			provider.App.Name+" was healthy long before this sync", "")
		WithStep(fault, "Nothing came late, so a longer retry is no cure. It may have been removed, or have stopped "+
			"working since. Start with that app's objects",
			"argocd app resources "+escape.Shell(provider.App.Name))
		fault.At = s.anchorOf(symptom.Subject, "")
		fault.Shared = provider.App.Name + " " + Wanted(wait)
	default:
		fault = s.alreadyCured(symptom, Wanted(wait)+" comes in time, from app "+provider.App.Name)
	}
	return fault
}

func (s *Stuck) unmetOutside(symptom model.Symptom) *model.Fault {
	return s.fromOutside(model.Wait{Waiter: s.NodeNamed(symptom.Subject), Need: s.needShownBy(symptom)})
}

func (s *Stuck) needShownBy(symptom model.Symptom) *model.Need {
	need := &model.Need{Kind: model.NeedObject, FailsAt: model.AtReadiness, Target: symptom.Missing}
	switch {
	case symptom.Sign == model.SignWebhookDown:
		need.Kind = model.NeedWebhook
		need.FailsAt = model.AtApply
		need.External = s.Known.Declaring(kube.Ref{Kind: "Namespace", Name: symptom.Missing.Namespace})
	case symptom.Sign == model.SignUnknownKind, symptom.Sign == model.SignUnservedApply:
		need.Kind = model.NeedCRD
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
		fault := s.BrokenOrder(model.BrokenOrder{Mechanism: model.Absent, Verdict: model.Blocks, Chain: chain})
		if slices.Contains([]model.NeedKind{model.NeedCRD, model.NeedWebhook, model.NeedProject}, wait.Need.Kind) {
			fault.Shared = s.App.Cluster + " " + Wanted(wait)
		}
		return fault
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
func (s *Stuck) unservedVersion(wait model.Wait, versions []string) *model.Fault {
	object := wait.Waiter.Object
	served := strings.Join(versions, ", ")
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
