package evidence

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// implied gives the symptoms of an app that is OutOfSync with no operation to blame.
func (s status) implied() []model.Symptom {
	if s.Sync != argo.OutOfSync || operationUnfinished(s.Evidence) {
		return nil
	}
	list := s.leftovers()
	awaitsPruning := slices.ContainsFunc(s.Symptoms, func(known model.Symptom) bool {
		return known.Topic == topicPrune
	})
	if len(list) == 0 && !awaitsPruning {
		list = s.perpetualDiffs()
	}
	if s.manual && (len(s.compared) == 0 || len(s.synced) == 0) {
		// Nothing shows that this revision was synced, so what differs may only be waiting for that.
		list = slices.DeleteFunc(list, func(known model.Symptom) bool { return known.Sign == model.SignPerpetualDiff })
	}
	differsAfterSync := slices.ContainsFunc(list, func(known model.Symptom) bool {
		return known.Sign == model.SignPerpetualDiff
	})
	switch {
	case !s.manual, differsAfterSync:
	case !s.generated:
		list = append(list, model.Symptom{
			Sign: model.SignNotOrdering, Topic: topicManual, Text: "automated sync is off", Advice: adviceManual,
		})
	case s.Phase == "" || s.Stale:
		list = append(list, model.Symptom{
			Sign: model.SignStage, Topic: topicStage,
			Text: "an ApplicationSet owns the app, automated sync is off, and no sync of this revision has started",
			Advice: "With RollingSync, check that a step selects this app and that the apps of earlier steps are " +
				"Synced and Healthy. Without it, sync the app by hand.",
		})
	}
	return list
}

// leftovers reports the objects to be pruned, unless something else differs that a sync has yet to apply.
func (s status) leftovers() []model.Symptom {
	var list []model.Symptom
	for _, r := range s.resources {
		if r.Status != argo.OutOfSync || r.Hook {
			continue
		}
		if !r.RequiresPruning && (s.Phase != argo.Succeeded || s.Stale) {
			return nil
		}
		if !r.RequiresPruning {
			continue
		}
		symptom := model.Symptom{
			Sign: model.SignNotOrdering, Topic: topicPrune, Subject: r.Ref,
			Text: r.String() + " is no longer in Git", Advice: advicePrune,
		}
		prunedIt := func(result argo.ResourceResult) bool {
			return result.Ref == r.Ref && result.Status == argo.ResultPruned
		}
		if !s.dryRun && slices.ContainsFunc(s.results, prunedIt) {
			symptom.Topic = topicDeletion
			symptom.Text = r.String() + " was pruned, and is still there"
			symptom.Advice = adviceDeletion
		}
		list = append(list, symptom)
	}
	return list
}

// perpetualDiffs reports what still differs although this very revision was synced and nothing is missing.
func (s status) perpetualDiffs() []model.Symptom {
	if s.Phase != argo.Succeeded || s.Stale || s.dryRun || s.Health == argo.Missing {
		return nil
	}
	live := make(map[kube.Ref]bool, len(s.Live))
	for _, ref := range s.Live {
		live[ref] = true
	}
	var list []model.Symptom
	for _, ref := range s.OutOfSync {
		if !live[ref] {
			return nil
		}
		list = append(list, perpetualDiff(ref))
	}
	if len(list) == 0 {
		return []model.Symptom{perpetualDiff(kube.Ref{})}
	}
	return list
}

func perpetualDiff(subject kube.Ref) model.Symptom {
	return model.Symptom{
		Sign: model.SignPerpetualDiff, Topic: "perpetual-diff", Subject: subject,
		Text: "the sync succeeded, yet the app is still OutOfSync",
		Advice: "The cluster changes what is applied, or the chart renders differently each time; " +
			"`argocd app diff` shows the field. " +
			"Write that value out in Git, turn on ServerSideDiff=true, or list the field under ignoreDifferences " +
			"together with RespectIgnoreDifferences=true.",
	}
}

// withoutReason reports a failed sync whose message gives no cause, as Argo CD before 3.5 does for a failed validation.
func withoutReason(text string) []model.Symptom {
	wrapper := wrappers().last(oneLine(text))
	if wrapper == "" {
		return nil
	}
	return []model.Symptom{{
		Sign: model.SignUnrecognised, Topic: "no-reason", Text: strings.TrimRight(clean(wrapper), ": "),
		Advice: "The message gives no cause. The sync result does: `argocd app get APP -o json`.",
	}}
}
