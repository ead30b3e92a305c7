package rules

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/duplicate-entry.md
var duplicateEntryDoc string

const duplicateEntryID = "duplicate-entry"

var duplicateKey = regexp.MustCompile(`(\w+): duplicate entries for key \[(\w+)="?([^",\]]*)`)

func duplicateEntry() Rule {
	return Rule{ID: duplicateEntryID, Doc: duplicateEntryDoc, Explain: explainDuplicateEntry}
}

// explainDuplicateEntry finds the object, since the error of a comparison doesn't name it.
func explainDuplicateEntry(s *Stuck, symptom model.Symptom) *model.Fault {
	if mentions(symptom, "times among application resources") {
		return s.definedTwice(symptom)
	}
	match := duplicateKey.FindStringSubmatch(symptom.Text)
	if symptom.Topic == duplicateEntryID && match == nil {
		return s.duplicateVariable(symptom)
	}
	if symptom.Topic != duplicateEntryID || match == nil {
		return nil
	}
	list, key, value := match[1], match[2], match[3]
	twice := fmt.Sprintf(" has two entries with the %s %s under %s, which a server-side apply or comparison refuses",
		key, value, list)
	fault := s.ofOperation(duplicateEntryID, "unexplained", "an object of "+s.App.Name+twice)
	fault.Advice = "Keep one of the two. In a chart, one often comes from the template and the other from its values."
	for _, node := range s.Graph.Nodes[s.App] {
		if symptom.IsAbout(node.Ref) && hasTwice(node.Object.Body, list, key, value) {
			fault.Message = node.Ref.String() + twice
			fault.At = NodeAnchor(node, value)
			return fault
		}
	}
	if s.App.Rendered == model.Full {
		fault.Message = "a live object of " + s.App.Name + twice
		fault.Advice = "This checkout doesn't have the entry twice. Remove one of the two on the cluster, with kubectl edit."
	}
	return fault
}

// duplicateVariable is for a client-side apply, whose error names neither the list nor the entry.
func (s *Stuck) duplicateVariable(symptom model.Symptom) *model.Fault {
	fault := s.ofOperation(duplicateEntryID, "unexplained",
		s.NameOf(symptom.Subject)+" has a list with two entries of one name, in Git or live, so no patch fits it")
	fault.At = s.anchorOf(symptom.Subject, "env")
	for _, container := range s.containersInGit(symptom.Subject) {
		for _, variable := range container.List("env") {
			if name := variable.String("name"); hasTwice(container, "env", "name", name) {
				fault.Message = symptom.Subject.String() + " sets the variable " + name + " twice, so no patch fits it"
				fault.At = s.anchorOf(symptom.Subject, name)
				fault.Advice = "Keep one of the two. If the live object has both, remove one there too."
				return fault
			}
		}
	}
	return WithStep(fault, "Most often that is a variable under env. Keep one of the two",
		kubectlOn("edit", s.placed(symptom.Subject)))
}

func (s *Stuck) definedTwice(symptom model.Symptom) *model.Fault {
	fault := s.ofOperation(duplicateEntryID, symptom.Topic,
		s.App.Name+" defines "+cmp.Or(symptom.Subject.String(), "an object")+" more than once")
	fault.At = s.anchorOf(symptom.Subject, "")
	fault.Advice = "Argo CD applies only the last definition. Keep one, and remove or rename the others."
	return fault
}

// hasTwice searches an object for a list of this name in which two entries have the same value for a key.
func hasTwice(fields kube.Fields, list, key, value string) bool {
	count := 0
	for _, entry := range fields.List(list) {
		if fmt.Sprint(entry[key]) == value {
			count++
		}
	}
	return count > 1 || slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(name string) bool {
		return slices.ContainsFunc(append(fields.List(name), fields.Map(name)), func(inner kube.Fields) bool {
			return inner != nil && hasTwice(inner, list, key, value)
		})
	})
}
