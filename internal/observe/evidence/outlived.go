package evidence

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// hasOutlived reports whether an object's state shows that it has got past an event, which stays for an hour.
func hasOutlived(live *model.LiveObject, event model.Event) bool {
	if live == nil {
		return false
	}
	status := live.Body.Map("status")
	containers := slices.Concat(status.List("initContainerStatuses"), status.List("containerStatuses"))
	isSetUp := slices.ContainsFunc(containers, func(container kube.Fields) bool {
		reason := container.String("state", "waiting", "reason")
		return container.Map("state") != nil && reason != "ContainerCreating" && reason != "PodInitializing"
	})
	switch event.Reason {
	case "FailedCreate":
		return hasAllItsPods(live)
	case "FailedScheduling":
		return len(containers) > 0 || kube.HasCondition(live.Body, "PodScheduled")
	case "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox":
		return isSetUp
	}
	hasStarted := isSetUp && !slices.ContainsFunc(containers, cannotStart)
	return hasStarted && slices.ContainsFunc(Recognise(event.Message, live.Ref), preventsStart)
}

func hasAllItsPods(live *model.LiveObject) bool {
	if live.Is("batch", "Job") {
		active, _ := live.Body.Int("status", "active")
		return active > 0
	}
	wanted, isCounted := live.Body.Int("spec", "replicas")
	made, _ := live.Body.Int("status", "replicas")
	return live.Is("apps", "ReplicaSet") && isCounted && made >= wanted
}

func preventsStart(s model.Symptom) bool {
	return s.Topic == topicImagePull || s.Topic == topicMissingKey || s.Sign == model.SignNoObject
}

func cannotStart(container kube.Fields) bool {
	reason := container.String("state", "waiting", "reason")
	return !slices.Contains([]string{"", "CrashLoopBackOff", "PodInitializing"}, reason)
}

// isSucceededByTrouble is true of a pod that was evicted or shut down, and is kept for days, once a pod that replaced
// it has a trouble of its own.
func (r reading) isSucceededByTrouble(pod *model.LiveObject, made []kube.Ref) bool {
	wasEnded := func(live *model.LiveObject) bool {
		return live.Body.String("status", "phase") == "Failed" && live.Body.String("status", "reason") != ""
	}
	return pod != nil && pod.Is("", "Pod") && wasEnded(pod) && slices.ContainsFunc(made, func(ref kube.Ref) bool {
		other := r.cluster.Object(ref)
		return ref.Kind == "Pod" && other != nil && !wasEnded(other) && len(r.podTroubles(other)) > 0
	})
}
