package rules

import (
	_ "embed"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/absent-class.md
var absentClassDoc string

const absentClassID = "absent-class"

func absentClass() Rule {
	return Rule{ID: absentClassID, Doc: absentClassDoc, Explain: explainAbsentClass}
}

func explainAbsentClass(s *Stuck, symptom model.Symptom) *model.Fault {
	lacksDefault := symptom.Topic == "no-default-class"
	if symptom.Topic != "storage-class" && !lacksDefault {
		return nil
	}
	claim, class := s.placed(symptom.Subject), symptom.Missing
	claimName := "a claim of " + s.App.Name
	if claim.Name != "" {
		claimName = claim.String()
	}
	fault := s.ofOperation(absentClassID, symptom.Topic,
		claimName+" names "+class.String()+", which doesn't exist"+s.liveClasses())
	fault.At = s.classAnchor(symptom)
	create := "Create " + class.String()
	switch wanted := s.classInGit(symptom); {
	case lacksDefault:
		fault.Message = claimName + " names no StorageClass, and the cluster has no default one" + s.liveClasses()
		create = "Mark a StorageClass as the default"
	case s.providerOf(class) != nil:
		return nil // the repo has the class, so this is a matter of order
	case wanted != "" && wanted != class.Name:
		return s.pendingClaim(symptom.Topic, claim, class.Name, wanted)
	default:
		fault.Also = []string{s.unmetNeed(symptom).ID}
	}
	fault.Advice = create + ", or name one that exists. A claim's class can't change, so after such an edit the claim " +
		"must be deleted and made again; it is Pending, and holds no data yet."
	if s.liveClasses() != "" {
		return fault
	}
	return WithStep(fault, fault.Advice+" To see the classes", "kubectl get storageclasses")
}

// classInGit is the class that a claim's manifest names.
func (s *Stuck) classInGit(symptom model.Symptom) string {
	if node := s.NodeNamed(symptom.Subject); node != nil {
		return node.Object.Body.String("spec", "storageClassName")
	}
	return ""
}

// classAnchor points to the class in a claim, or in the workload whose template made the claim.
func (s *Stuck) classAnchor(symptom model.Symptom) model.Anchor {
	for _, wait := range s.WaitsOf(s.App) {
		if wait.Waiter != nil && symptom.ShowsUnmet(wait.Need) {
			return NodeAnchor(wait.Waiter, "storageClassName")
		}
	}
	return s.anchorOf(symptom.Subject, "storageClassName")
}

func (s *Stuck) liveClasses() string {
	var names []string
	for _, class := range s.Snapshot.Of(s.App).List("storage.k8s.io", "StorageClass", "") {
		if class.Body.String("metadata", "annotations", "storageclass.kubernetes.io/is-default-class") == "true" {
			names = append([]string{class.Name + " (the default)"}, names...)
		} else {
			names = append(names, class.Name)
		}
	}
	switch {
	case names == nil && s.Snapshot.Of(s.App).HasAll("storage.k8s.io", "StorageClass", ""):
		return "; the cluster has no StorageClass at all"
	case names == nil:
		return ""
	}
	return "; the cluster has " + listInWords(names)
}
