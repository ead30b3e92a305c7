package evidence

import (
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// reported classifies the status's texts, the most trustworthy first.
func (s status) reported() []model.Symptom {
	var list []model.Symptom
	for _, r := range s.results {
		if len(list) < maxSymptoms {
			list = Merge(list, s.resultSymptoms(r))
		}
	}
	if failed(s.Phase) || strings.Contains(s.message, "Retrying attempt") {
		list = Merge(list, failures(s.message, kube.Ref{}))
	} else {
		list = Merge(list, Recognise(s.message, kube.Ref{}))
	}
	list = Merge(list, s.waits())
	for _, c := range s.conditions {
		list = Merge(list, conditionSymptoms(c))
	}
	for _, r := range s.resources {
		list = Merge(list, healthSymptoms(r))
	}
	for _, remark := range s.remarks {
		list = Merge(list, Recognise(remark, kube.Ref{}))
	}
	return list
}

func healthSymptoms(r argo.ResourceStatus) []model.Symptom {
	givesReason := r.HealthMessage != "" && !applied().MatchString(r.HealthMessage)
	switch {
	case r.Health == argo.Healthy:
		return nil
	case r.Health == argo.Degraded:
		return unhealthy(r.Ref, r.Hook, r.HealthMessage)
	case r.Health == argo.Suspended:
		return []model.Symptom{suspended(r.Ref, r.HealthMessage)}
	case r.Health == argo.Progressing && !onlyCountsPods(r.Ref) && givesReason:
		return recognisedOrOwn(r.Ref, "is Progressing", r.HealthMessage)
	}
	return Recognise(r.HealthMessage, r.Ref)
}

func (s status) resultSymptoms(r argo.ResourceResult) []model.Symptom {
	stillRunning := r.HookPhase == argo.Running && active(s.Phase)
	awaitsPruning := r.Status == argo.ResultPruneSkipped && s.Sync != argo.Synced
	switch {
	case r.Status == argo.ResultSyncFailed:
		return failures(r.Message, r.Ref)
	case failed(r.HookPhase):
		return unhealthy(r.Ref, isHook(r), r.Message)
	case stillRunning, awaitsPruning:
		return Recognise(r.Message, r.Ref)
	}
	return nil
}

// unhealthy reads an object that was applied and then failed. Its reason may still be the message of the apply.
func unhealthy(object kube.Ref, hook bool, reason string) []model.Symptom {
	if symptoms := Recognise(reason, object); symptoms != nil {
		return symptoms
	}
	summary := object.String() + " is Degraded"
	if hook {
		summary = "hook " + object.String() + " failed"
	}
	if reason != "" && !applied().MatchString(reason) {
		summary += ": " + oneLine(clean(reason))
	}
	return []model.Symptom{{
		Sign: model.SignDeadline, Topic: "degraded", Subject: object, Text: text.Shorten(summary, maxSymptomText),
		Advice: "The object was applied and then failed. Its own status and events say why.",
	}}
}

var applied = lazy(`\S+/\S+ (?:created|configured|unchanged|replaced|serverside-applied)\.?$`)

// waits lists all that a running sync waits for, since its message names only the first.
func (s status) waits() []model.Symptom {
	mayBeWaiting := s.message == "" || strings.HasPrefix(s.message, "waiting for")
	if !active(s.Phase) || !mayBeWaiting {
		return nil
	}
	var list []model.Symptom
	listed := s.listed()
	for _, r := range s.results {
		appliedAndRunning := r.Status == argo.ResultSynced && r.HookPhase == argo.Running
		// A namespace made by CreateNamespace stays Running for ever without holding anything.
		if !appliedAndRunning || r.Kind == "Namespace" || listed[r.Ref].Health == argo.Healthy {
			continue
		}
		topic, wording := topicWaitingWave, "waiting for healthy state of "
		if isHook(r) {
			topic, wording = topicWaitingHook, "waiting for completion of hook "
		}
		list = append(list, model.Symptom{
			Sign: model.SignWaiting, Topic: topic, Subject: r.Ref,
			Text: wording + r.Group + "/" + r.Kind + "/" + r.Name, Advice: adviceWaiting,
		})
	}
	return list
}

func (s status) hydrationFailure() []model.Symptom {
	if !s.hydration.Failed {
		return nil
	}
	summary := "the source hydrator failed, so no new commit reaches the app: " + oneLine(clean(s.hydration.Message))
	return []model.Symptom{{
		Sign: model.SignNotOrdering, Topic: "hydration", Text: text.Shorten(summary, maxSymptomText),
		Advice: "Mend what the message names: the dry source must render, and Argo CD needs a repository-write " +
			"credential that may push to the hydrated branch.",
	}}
}

func conditionSymptoms(c argo.Condition) []model.Symptom {
	switch {
	case c.Type == "DeletionError":
		return []model.Symptom{{
			Sign: model.SignNotOrdering, Topic: topicDeletion,
			Text: text.Shorten(oneLine(clean(c.Message)), maxSymptomText), Advice: adviceDeletion,
		}}
	case c.IsError():
		return failures(c.Message, kube.Ref{})
	}
	return Recognise(c.Message, kube.Ref{})
}
