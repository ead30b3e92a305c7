package rules

import (
	"cmp"
	_ "embed"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/out-of-memory.md
var outOfMemoryDoc string

const outOfMemoryID = "out-of-memory"

const memoryTopic = outOfMemoryID

func outOfMemory() Rule {
	return Rule{ID: outOfMemoryID, Doc: outOfMemoryDoc, Explain: explainOutOfMemory}
}

func explainOutOfMemory(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Topic != memoryTopic {
		return nil
	}
	container := s.containerOf(symptom)
	limit := container.String("resources", "limits", "memory")
	message := containerName(cmp.Or(symptom.Container, container.String("name"))) + " of " + s.NameOf(symptom.Subject) +
		" is killed for memory (OOMKilled)"
	advice := "Raise the limit to what the program needs, or find out why it uses more."
	switch {
	case limit != "":
		message += " at its limit of " + limit
	case container != nil:
		advice = "It sets no limit, so the node ran out, or a LimitRange gave it one. Request the memory that it needs."
	}
	fault := s.ofOperation(outOfMemoryID, symptom.Topic, message)
	fault.At = s.containerAnchor(symptom, "resources", "limits", "memory")
	fault.At.Setting = model.Setting{Parent: "limits", Key: "memory", Value: limit}
	fault.Advice = advice + s.Afterwards()
	return fault
}

func containerName(name string) string {
	if name == "" {
		return "a container"
	}
	return "container " + name
}
