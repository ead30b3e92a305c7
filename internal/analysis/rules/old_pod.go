package rules

import (
	_ "embed"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/old-pod.md
var oldPodDoc string

const oldPodID = "old-pod"

func oldPod() Rule { return Rule{ID: oldPodID, Doc: oldPodDoc, Inspect: inspectOldPods} }

func inspectOldPods(s *Stuck) []Cause {
	for _, symptom := range s.Evidence.Symptoms {
		set := symptom.Troubled()
		if set.Kind != "StatefulSet" || symptom.Pod == "" {
			continue
		}
		pod := s.onCluster(s.podOf(symptom))
		if pod == nil || !s.hasOldTemplate(pod, set) {
			continue
		}
		fault := s.ofOperation(oldPodID, symptom.Topic, pod.String()+" is broken and still has an older template of "+
			set.String()+", which replaces no pod while one is not ready")
		fault.At = s.anchorOf(set, "")
		WithStep(fault, "If the template is right now, delete the pod. It comes back with that template, and keeps "+
			"its claims", kubectlOn("delete", pod.Ref))
		isOfPod := func(other model.Symptom) bool {
			return aboutObject(set)(other) && (other.Pod == pod.Name || other.Pod == "")
		}
		return []Cause{{Fault: fault, Rank: Fails, Explains: isOfPod}}
	}
	return nil
}

func (s *Stuck) hasOldTemplate(pod *model.LiveObject, set kube.Ref) bool {
	if live, revision := s.onCluster(set), pod.Body.String("metadata", "labels", "controller-revision-hash"); live != nil {
		if wanted := live.Body.String("status", "updateRevision"); wanted != "" && revision != "" {
			// A newer pod that isn't ready holds the rollout by itself, and is the one to look at.
			isNewAndUnready := func(other *model.LiveObject) bool {
				isNew := other.Body.String("metadata", "labels", "controller-revision-hash") == wanted
				return isNew && !kube.IsReady(other.Body)
			}
			return revision != wanted && !slices.ContainsFunc(s.Snapshot.Of(s.App).Pods(live.Ref), isNewAndUnready)
		}
	}
	resource, _ := s.listed(set)
	containers := kube.Containers(pod.Body.Map("spec"))
	return resource.Status == argo.Synced && slices.ContainsFunc(containers, func(container kube.Fields) bool {
		return s.imageInPlaceOf(container.String("image"), set) != ""
	})
}
