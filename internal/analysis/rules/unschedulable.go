package rules

import (
	_ "embed"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/unschedulable.md
var unschedulableDoc string

const unschedulableID = "unschedulable"

func unschedulable() Rule {
	return Rule{ID: unschedulableID, Doc: unschedulableDoc, Explain: explainUnschedulable}
}

func explainUnschedulable(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Topic != unschedulableID {
		return nil
	}
	reason, _, _ := strings.Cut(symptom.Text, " preemption:")
	if at := strings.Index(reason, " nodes are available"); at >= 0 {
		reason = reason[strings.LastIndex(reason[:at], " ")+1:]
	}
	field, advice := "", "Change the pod to fit a node, or add a node that fits it."
	// The scheduler lists a reason for each group of nodes. The first here is that of the nodes which came closest.
	switch {
	case mentions(symptom, "Insufficient", "Too many pods"):
		field, advice = "requests", "Lower the pod's requests, or add nodes."
	case mentions(symptom, "volume node affinity", "PersistentVolume's node affinity"):
		field, advice = "volumes", "Its volume is tied to a zone or node where it can't run. Add a node there."
	case mentions(symptom, "anti-affinity", "topology spread", "free ports"):
		field, advice = "affinity", "Its replicas can't share a node. Add a node, run fewer, or update with maxSurge: 0."
	case mentions(symptom, "node affinity", "selector"):
		field, advice = "nodeSelector", "Correct its nodeSelector or affinity, or label a node to match."
	case mentions(symptom, "taint"):
		field, advice = "tolerations", "Give it a toleration, or bring up a node without that taint."
	}
	fault := s.ofOperation(unschedulableID, symptom.Topic,
		"no node takes the pod of "+s.NameOf(symptom.Subject)+": "+strings.TrimRight(reason, ". "))
	fault.At = s.anchorOf(symptom.Subject, field)
	return WithStep(fault, advice+s.Afterwards()+" To see the nodes", "kubectl describe nodes")
}
