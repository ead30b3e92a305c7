package rules

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/claim-change.md
var claimChangeDoc string

const claimChangeID = "claim-change"

func claimChange() Rule {
	return Rule{ID: claimChangeID, Doc: claimChangeDoc, Explain: explainClaimChange}
}

func explainClaimChange(s *Stuck, symptom model.Symptom) *model.Fault {
	refusesSize := mentions(symptom, "can not be less than", "must support resize")
	if symptom.Subject.Kind == "PersistentVolumeClaim" && refusesSize {
		return s.claimResize(symptom)
	}
	if symptom.Topic != "immutable" {
		return nil
	}
	ref := s.placed(symptom.Subject)
	var inGit, live kube.Fields
	if node := s.NodeNamed(ref); node != nil {
		inGit = node.Object.Body.Map("spec")
	}
	seen := s.onCluster(ref)
	if seen != nil {
		live = seen.Body
	}
	switch ref.Kind {
	case "StatefulSet":
		return s.claimTemplateChange(symptom.Topic, ref, inGit, live.Map("spec"))
	case "PersistentVolumeClaim":
		// The API server's own diff shows whether the claim has a volume.
		isUnbound := live == nil && strings.Contains(s.resultOf(ref).Message, `  "VolumeName": "",`)
		if isUnbound || live.String("status", "phase") == "Pending" {
			return s.pendingClaim(symptom.Topic, ref, live.String("spec", "storageClassName"), inGit.String("storageClassName"))
		}
		fault := s.ofOperation(claimChangeID, symptom.Topic, "Git changes a field of "+ref.String()+" that can't change")
		fault.At = s.anchorOf(ref, "spec")
		return WithStep(fault, "Don't delete the claim: once bound, it holds data that would go with it. Put the live "+
			"value back in Git, or add a claim of another name and copy the data. To see the field", s.AppCommand("diff"))
	}
	return nil
}

func (s *Stuck) claimResize(symptom model.Symptom) *model.Fault {
	claim, size := s.placed(symptom.Subject), kube.Path{"spec", "resources", "requests", "storage"}
	fault := s.ofOperation(claimChangeID, symptom.Topic, "")
	fault.At = s.anchorOf(claim, "storage")
	sizes := ""
	if live, node := s.onCluster(claim), s.NodeNamed(claim); live != nil && !live.Partial && node != nil {
		sizes = fmt.Sprintf(" from %v to %v", live.Body.At(size), node.Object.Body.At(size))
	}
	const orCopy = ", or add a claim of another name and copy the data. Don't delete this one: its data would go with it."
	if mentions(symptom, "less than") {
		fault.Message = "Git shrinks " + claim.String() + sizes + ", and a claim can only grow"
		fault.Advice = "It may have been expanded on the cluster. Put the live size in Git" + orCopy
		return fault
	}
	fault.Message = "Git expands " + claim.String() + sizes + ", and its StorageClass doesn't allow that"
	fault.Advice = "Set allowVolumeExpansion on the class if its driver can resize. Otherwise put the live size " +
		"back in Git" + orCopy
	return fault
}

func (s *Stuck) pendingClaim(topic string, claim kube.Ref, liveClass, classInGit string) *model.Fault {
	message := claim.String() + " is Pending, and Git changes a field that a claim can't change"
	if liveClass != "" && classInGit != "" && liveClass != classInGit {
		message = fmt.Sprintf("%s is Pending with the class %s, and can't change to %s, which Git names now",
			claim, liveClass, classInGit)
	}
	fault := s.ofOperation(claimChangeID, topic, message)
	fault.At = s.anchorOf(claim, "storageClassName")
	fault.Shared = claim.Namespace + "/" + claim.Name
	return WithStep(fault, "The claim has never been bound, so it holds no data. Delete it, and the next sync makes it "+
		"as Git has it", kubectlOn("delete", claim))
}

func (s *Stuck) claimTemplateChange(topic string, set kube.Ref, inGit, live kube.Fields) *model.Fault {
	const recreate = "delete the StatefulSet alone, which keeps its pods, claims and data, and sync"
	fault := s.ofOperation(claimChangeID, topic, "")
	fault.At = s.anchorOf(set, "volumeClaimTemplates")
	command := kubectlOn("delete", set) + " --cascade=orphan"
	if live == nil {
		if inGit != nil && inGit["volumeClaimTemplates"] == nil {
			return nil
		}
		fault.Message = "Git changes a field of " + set.String() + " that can't change, most often volumeClaimTemplates"
		return WithStep(fault, "`"+s.AppCommand("diff")+"` shows which. Undo it in Git. Or, for a larger size, expand each "+
			"claim by hand, then "+recreate, command)
	}
	name, change, grows := templateDifference(inGit.List("volumeClaimTemplates"), live.List("volumeClaimTemplates"))
	if change == "" {
		return nil
	}
	fault.Message = "Git changes volumeClaimTemplates of " + set.String() + " (" + change + "), which can't change live"
	if !grows {
		return WithStep(fault, "Undo it in Git. If it is meant, it reaches only new claims, and the data in the old ones "+
			"must be moved by hand. To go on, "+recreate, command)
	}
	first := kube.Ref{Kind: "PersistentVolumeClaim", Namespace: set.Namespace, Name: name + "-" + set.Name + "-0"}
	return WithStep(fault, "Undo it in Git, or expand each claim by hand, beginning with "+first.Name+
		s.expansionNote(first)+". Then "+recreate, command)
}

// templateDifference words the first claim template that differs. grows is set if only its size does, upwards.
func templateDifference(inGit, live []kube.Fields) (name, change string, grows bool) {
	if inGit != nil && len(inGit) != len(live) {
		return "", fmt.Sprintf("from %d templates to %d", len(live), len(inGit)), false
	}
	for i, wanted := range inGit {
		name = live[i].String("metadata", "name")
		for _, path := range [][]string{{"metadata", "name"}, {"spec", "storageClassName"}} {
			if was, now := live[i].String(path...), wanted.String(path...); was != now {
				return name, fmt.Sprintf("%s from %s to %s", path[1], cmp.Or(was, "none"), cmp.Or(now, "none")), false
			}
		}
		size := []string{"spec", "resources", "requests", "storage"}
		was, badLive := resource.ParseQuantity(live[i].String(size...))
		now, badGit := resource.ParseQuantity(wanted.String(size...))
		if badLive == nil && badGit == nil && was.Cmp(now) != 0 {
			return name, fmt.Sprintf("%s from %s to %s", name, &was, &now), was.Cmp(now) < 0
		}
		if fmt.Sprint(live[i].Get("metadata", "labels")) != fmt.Sprint(wanted.Get("metadata", "labels")) {
			return name, "the labels of " + name, false
		}
	}
	return "", "", false
}

func (s *Stuck) expansionNote(ref kube.Ref) string {
	cluster := s.Snapshot.Of(s.App)
	if claim := cluster.Object(ref); claim != nil {
		name := claim.Body.String("spec", "storageClassName")
		switch class := cluster.Object(kube.Ref{Group: "storage.k8s.io", Kind: "StorageClass", Name: name}); {
		case class == nil || class.Partial:
		case class.Body.Bool("allowVolumeExpansion"):
			return " (its class " + name + " allows that)"
		default:
			return " (its class " + name + " must first get allowVolumeExpansion)"
		}
	}
	return " (if its class has allowVolumeExpansion)"
}
