package diagnose

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// names reports whether a ref from an error text, in which any part may be missing, can stand for an object.
func names(text, object kube.Ref) bool {
	generated := strings.HasSuffix(object.Name, "-") && strings.HasPrefix(text.Name, object.Name)
	return (text.Kind == "" || strings.EqualFold(text.Kind, object.Kind)) && (text.Name == "" || text.Name == object.Name || generated)
}

// lacks reports whether a symptom says that a need is unmet.
func lacks(symptom model.Symptom, need *model.Need) bool {
	if need == nil {
		return false
	}
	missing, target := symptom.Missing, need.Target
	switch symptom.Sign {
	case model.SignUnknownKind, model.SignUnservedApply:
		return need.Kind == model.NeedCRD && (missing.Group == "" || missing.Group == target.Group) && (missing.Kind == "" || missing.Kind == target.Kind)
	case model.SignNoNamespace:
		return need.Kind == model.NeedNamespace && missing.Name == target.Name
	case model.SignNoProject:
		return need.Kind == model.NeedProject && names(missing, target)
	case model.SignWebhookDown:
		return need.Kind == model.NeedWebhook && (missing.Name == "" || missing.Name == target.Name)
	case model.SignNoObject, model.SignPullSecret, model.SignNoController:
		return missing.Name != "" && names(missing, target)
	case model.SignFirstConsumer:
		return need.Kind == model.NeedConsumer
	default:
		return false
	}
}

// isVague reports whether a symptom shows only that something is stuck, as a deadlock and a bad image both do.
func isVague(symptom model.Symptom) bool {
	return slices.Contains([]model.Sign{
		model.SignWaiting, model.SignDeadline, model.SignNoController, model.SignPullSecret, model.SignStage, model.SignUnrecognised,
	}, symptom.Sign)
}

// confirms reports whether a symptom is what a fault would give.
func confirms(symptom model.Symptom, fault *model.BrokenOrder, e model.Evidence) bool {
	switch symptom.Sign {
	case model.SignOversized:
		return fault.Mechanism == model.TooLarge && anyHop(fault, func(w model.Wait) bool { return names(symptom.Subject, w.Waiter.Ref) })
	case model.SignStage:
		return fault.Mechanism == model.NoStage || fault.Mechanism == model.LateStage && fault.App.Name != e.App
	case model.SignNotOrdering:
		return fault.Mechanism == model.NoStage && symptom.Topic == manualSyncTopic
	case model.SignPullSecret:
		if !slices.ContainsFunc(e.Symptoms, func(s model.Symptom) bool { return s.Topic == imagePullTopic }) {
			return false
		}
	case model.SignWaiting, model.SignDeadline, model.SignNoController:
		if stopsAt(fault, symptom.Subject) && !providerIsLive(fault, e) {
			return true
		}
	default:
	}
	return anyHop(fault, func(w model.Wait) bool { return lacks(symptom, w.Need) })
}

const (
	imagePullTopic  = "image-pull"
	manualSyncTopic = "manual-sync"
)

// stopsAt reports whether a fault leaves this object waiting. A vague symptom proves no doubtful need, but for a claim:
// little else keeps one Pending.
func stopsAt(fault *model.BrokenOrder, subject kube.Ref) bool {
	if subject.Name == "" || fault.Verdict == model.Heals || isDoubtful(fault) && fault.Last().Need.Kind != model.NeedConsumer {
		return false
	}
	return fault.Waiting != nil && names(subject, fault.Waiting.Ref) || anyHop(fault, func(w model.Wait) bool {
		return w.Need != nil && w.Waiter != nil && w.Need.WouldFailAt() == model.AtReadiness && names(subject, w.Waiter.Ref)
	})
}

func anyHop(fault *model.BrokenOrder, test func(model.Wait) bool) bool {
	return slices.ContainsFunc(fault.Chains(), func(chain []model.Wait) bool { return slices.ContainsFunc(chain, test) })
}

// isDoubtful reports whether a fault rests on a need that only an error text can raise.
func isDoubtful(fault *model.BrokenOrder) bool {
	return slices.ContainsFunc(fault.Chain, func(w model.Wait) bool { return w.Need != nil && w.Need.FailsAt == model.Soft && !w.Need.Likely })
}

// providerIsLive reports whether the evidence shows everything that comes too late to be there already.
func providerIsLive(fault *model.BrokenOrder, e model.Evidence) bool {
	return !slices.ContainsFunc(fault.Chains(), func(chain []model.Wait) bool {
		provider := chain[len(chain)-1].Provider
		return provider == nil || !slices.ContainsFunc(e.Live, func(live kube.Ref) bool {
			return live.Name == provider.Ref.Name && live.Kind == provider.Ref.Kind && (live.Namespace == "" || live.Namespace == provider.Ref.Namespace)
		})
	})
}

// fits reports whether a fault would give the status that the evidence reports.
func fits(fault *model.BrokenOrder, e model.Evidence) bool {
	need := fault.Last().Need
	switch {
	case providerIsLive(fault, e):
		return false
	case blocksAfterSync(fault) && fault.App.Name == e.App && (e.Health == "Progressing" || e.Health == "Degraded"):
		return true
	case e.Phase == "Succeeded" && !e.Stale:
		return false
	case need != nil && need.Kind == model.NeedProject && fault.App.Name == e.App:
		return e.Sync != "Synced"
	case e.Sync == "Synced", e.Sync == "Unknown":
		return false
	case fault.Verdict == model.Blocks || need == nil || e.Health == "" || fault.App.Name != e.App:
		return true
	case need.WouldFailAt() == model.AtValidation:
		return e.Health == "Missing"
	case need.WouldFailAt() == model.AtApply:
		return e.Health != "Degraded"
	}
	return e.Health != "Missing" || fault.Waiting != nil && fault.Waiting.Hook
}

// blocksAfterSync reports whether a fault lets its app sync and keeps it unhealthy, since the last wave isn't awaited.
func blocksAfterSync(fault *model.BrokenOrder) bool {
	first, nodes := fault.Chain[0], fault.Graph.Nodes[fault.App]
	return fault.Verdict == model.Blocks && first.Waiter != nil && first.Need != nil && first.Need.FailsAt == model.AtReadiness &&
		!first.Waiter.Hook && first.Waiter.App == fault.App && first.Waiter.Step == nodes[len(nodes)-1].Step
}
