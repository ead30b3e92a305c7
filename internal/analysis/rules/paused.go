package rules

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

//go:embed pages/paused.md
var pausedDoc string

const pausedID = "paused"

const suspendedTopic = "suspended"

func paused() Rule { return Rule{ID: pausedID, Doc: pausedDoc, Inspect: inspectPaused} }

func inspectPaused(s *Stuck) []Cause {
	var causes []Cause
	for _, symptom := range s.suspensions() {
		if !symptom.Subject.Is(argo.Group, argo.ApplicationKind) {
			causes = append(causes, Cause{Fault: s.pausedObject(symptom), Rank: Unready, Explains: aboutObject(symptom.Subject)})
		}
	}
	return causes
}

// suspensions falls back on the manifests, because from 3.0 a status gives no health for each object.
func (s *Stuck) suspensions() []model.Symptom {
	if reported := s.textsOf(suspendedTopic); len(reported) > 0 || s.Evidence.Health != argo.Suspended {
		return reported
	}
	var rollouts []model.Symptom
	for _, node := range s.Graph.Nodes[s.App] {
		symptom := model.Symptom{Subject: node.Ref, Text: node.Ref.String() + " is Suspended"}
		if field := kube.PausedBy(node.Object.Body); field != "" {
			return []model.Symptom{symptom}
		}
		if node.Ref.Is(argo.Group, "Rollout") {
			rollouts = append(rollouts, symptom)
		}
	}
	for _, resource := range s.liveApp().Status.Resources {
		if resource.Is(argo.Group, "Rollout") && s.NodeNamed(resource.Ref) == nil {
			rollouts = append(rollouts, model.Symptom{Subject: resource.Ref, Text: resource.String() + " is Suspended"})
		}
	}
	for _, waiting := range s.textsOf("waiting-health") {
		if len(rollouts) != 1 && (rollouts == nil || waiting.Subject.Kind == "Rollout") {
			return []model.Symptom{{Subject: waiting.Subject, Text: waiting.Subject.String() + " is Suspended"}}
		}
	}
	return rollouts[:min(len(rollouts), 1)]
}

func (s *Stuck) pausedObject(symptom model.Symptom) *model.Fault {
	ref := s.placed(symptom.Subject)
	topic, message := "unexplained", symptom.Text
	if slices.ContainsFunc(s.textsOf("waiting-health"), aboutObject(ref)) {
		topic = "waiting-health"
		message += ", and the sync waits for it"
	}
	fault := s.ofOperation(pausedID, topic, message)
	fault.At = s.anchorOf(ref, "pause")
	inGit := ""
	if node := s.NodeNamed(ref); node != nil {
		inGit = kube.PausedBy(node.Object.Body)
	}
	switch {
	case inGit != "":
		fault.At = s.anchorOf(ref, inGit)
		fault.Advice = "Git sets spec." + inGit + ", so someone chose this. To resume, remove that field." + s.Afterwards()
		return fault
	case ref.Is(argo.Group, "Rollout"):
		return WithStep(fault, "Nothing is broken: the rollout is paused at a step, and goes on when its time is up or "+
			"a person promotes it. If the new version is good, promote it",
			rolloutCommand("promote", ref))
	case ref.Kind == "Deployment":
		return WithStep(fault, "Someone paused it on the cluster. Ask why, then resume it", kubectlOn("rollout resume", ref))
	case strings.Contains(symptom.Text, "spec.suspend"), ref.Group == "batch":
		return WithStep(fault, "Someone suspended it on the cluster. Ask why, then resume it",
			kubectlOn("patch", ref)+` --type merge -p '{"spec":{"suspend":false}}'`)
	}
	return WithStep(fault, "It stays so until that reason is dealt with; no sync or retry changes it. To see it in full",
		s.DescribeCommand(ref))
}

func rolloutCommand(verb string, rollout kube.Ref) string {
	return "kubectl argo rollouts " + verb + " " + escape.Shell(rollout.Name) + namespaceFlag(rollout.Namespace)
}
