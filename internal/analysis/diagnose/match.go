package diagnose

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const (
	imagePullTopic  = "image-pull"
	manualSyncTopic = "manual-sync"
	missingKeyTopic = "missing-key"
)

// isVague reports whether a symptom shows only that something is stuck, as a deadlock and a bad image both do.
func isVague(symptom model.Symptom) bool {
	switch symptom.Sign {
	case model.SignWaiting, model.SignDeadline, model.SignNoController, model.SignPullSecret, model.SignStage,
		model.SignUnready, model.SignUnrecognised:
		return true
	default:
		return false
	}
}

// confirms reports whether a symptom is what a fault would give.
func (q *inquiry) confirms(symptom model.Symptom, fault *model.Fault) bool {
	order := fault.Order
	if order == nil {
		isSameObject := fault.At.Object == nil || symptom.IsAbout(fault.At.Object.Ref)
		return isSameObject && slices.Contains(rules.Named(fault.Rule).Topics, symptom.Topic)
	}
	if order.Mechanism == model.Race && q.HasLongBeenHealthy(order.ProviderApp()) {
		return false
	}
	switch symptom.Sign {
	case model.SignOversized:
		return order.Mechanism == model.TooLarge &&
			order.AnyWait(func(w model.Wait) bool { return symptom.IsAbout(w.Waiter.Ref) })
	case model.SignStage:
		earlierStepIsStuck := order.Mechanism == model.LateStage && order.App != q.App
		return order.Mechanism == model.NoStage || earlierStepIsStuck
	case model.SignNotOrdering:
		if symptom.Topic == missingKeyTopic {
			return order.Verdict == model.Blocks && order.AnyWait(q.LacksKeyOf)
		}
		return order.Mechanism == model.NoStage && symptom.Topic == manualSyncTopic
	case model.SignPullSecret:
		if !slices.ContainsFunc(q.Evidence.Symptoms, func(s model.Symptom) bool { return s.Topic == imagePullTopic }) {
			return false
		}
	case model.SignWaiting, model.SignDeadline, model.SignNoController:
		holdsNow := q.Survives(order) && !q.MayBeDormant(order)
		if leavesWaiting(order, symptom.Subject) && holdsNow && !q.stopsSooner(symptom.Subject, order) {
			return true
		}
	default:
	}
	return order.AnyWait(func(w model.Wait) bool { return symptom.ShowsUnmet(w.Need) })
}

// leavesWaiting reports whether a broken order keeps this object from turning healthy.
func leavesWaiting(order *model.BrokenOrder, subject kube.Ref) bool {
	// A timeout doesn't confirm a dependency that we only guessed. A Pending PersistentVolumeClaim is the exception: it
	// is nearly always waiting for a pod.
	onlyGuessed := isDoubtful(order) && order.Last().Need.Kind != model.NeedConsumer
	if subject.Name == "" || order.Verdict == model.Heals || onlyGuessed {
		return false
	}
	if order.Waiting != nil && model.MayName(subject, order.Waiting.Ref) {
		return true
	}
	return order.AnyWait(func(w model.Wait) bool {
		staysUnhealthy := w.Need != nil && w.Waiter != nil && w.Need.WouldFailAt() == model.AtReadiness
		return staysUnhealthy && model.MayName(subject, w.Waiter.Ref)
	})
}

// isDoubtful reports whether a broken order rests on a need that only an error text can confirm.
func isDoubtful(order *model.BrokenOrder) bool {
	return slices.ContainsFunc(order.Chain, func(w model.Wait) bool {
		return w.Need != nil && w.Need.FailsAt == model.Soft && !w.Need.Likely
	})
}

// stopsSooner reports whether an object's pods fail for a reason that comes before the need in a broken order.
func (q *inquiry) stopsSooner(object kube.Ref, order *model.BrokenOrder) bool {
	need := order.Chain[0].Need
	mayBePullSecret := need != nil && need.Kind == model.NeedSecret && strings.Contains(need.Assumption, "pulled")
	return slices.ContainsFunc(q.Evidence.Symptoms, func(s model.Symptom) bool {
		stopsPod := slices.Contains([]string{"quota", "pod-security", "unschedulable", "out-of-memory"}, s.Topic) ||
			(s.Topic == imagePullTopic && !mayBePullSecret)
		lacksOther := s.Sign == model.SignNoObject && s.Missing.Name != "" &&
			!order.AnyWait(func(w model.Wait) bool { return s.ShowsUnmet(w.Need) })
		return (stopsPod || lacksOther) && s.Subject.Name != "" && s.IsAbout(object)
	})
}

// fitsStatus reports whether a broken order would give the status that the evidence reports.
func (q *inquiry) fitsStatus(order *model.BrokenOrder) bool {
	e, need, isOwn := q.Evidence, order.Last().Need, order.App == q.App
	isUnhealthy := e.Health == argo.Progressing || e.Health == argo.Degraded
	switch {
	case !q.Survives(order):
		return false
	case isOwn && isUnhealthy && blocksAfterSync(order):
		return true
	case e.Phase == argo.Succeeded && !e.Stale:
		return false
	case isOwn && need != nil && need.Kind == model.NeedProject:
		// Without its project an app is Unknown. People call that out of sync too, so only a passing lack is ruled out.
		wasCompared := e.Sync == argo.OutOfSync && (order.Verdict == model.Heals || e.Detailed)
		return e.Sync != argo.Synced && !wasCompared
	case e.Sync == argo.Synced, e.Sync == argo.SyncUnknown:
		return false
	case order.Verdict == model.Blocks || need == nil || e.Health == "" || !isOwn:
		return true
	case need.WouldFailAt() == model.AtValidation:
		return e.Health == argo.Missing
	case need.WouldFailAt() == model.AtApply:
		return e.Health != argo.Degraded
	}
	// Hooks don't count towards health, so an app that waits for one can read Missing.
	waitsForHook := order.Waiting != nil && order.Waiting.Hook
	return e.Health != argo.Missing || waitsForHook
}

// blocksAfterSync reports whether the app syncs and then stays unhealthy, since the last wave isn't awaited.
func blocksAfterSync(order *model.BrokenOrder) bool {
	first, nodes := order.Chain[0], order.Graph.Nodes[order.App]
	if order.Verdict != model.Blocks || first.Waiter == nil || first.Need == nil || first.Waiter.App != order.App {
		return false
	}
	isInLastWave := !first.Waiter.Hook && first.Waiter.Step == nodes[len(nodes)-1].Step
	return isInLastWave && first.Need.FailsAt == model.AtReadiness
}
