package rules

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/removed-api.md
var removedAPIDoc string

const (
	removedAPIID      = "removed-api"
	wrongVersionTopic = "wrong-version"
	// assumedMinor is the oldest Kubernetes that a cluster is taken to run, when nothing says which it does.
	assumedMinor = 27
)

func removedAPI() Rule {
	return Rule{
		ID: removedAPIID, Doc: removedAPIDoc, Detect: detectRemovedAPIs, Inspect: inspectRemovedAPIs,
		Cure: Cure{
			MayEdit: Limits{Fields: []kube.Path{{"apiVersion"}}}, Plans: useServedVersion, AfterMerge: stepsAfterRefusal,
		},
	}
}

func removalOf(node *model.Node) (kube.Removal, bool) {
	return kube.RemovalOf(node.Ref.Group, node.Object.Version, node.Ref.Kind)
}

func detectRemovedAPIs(p *Pass) []*model.Fault {
	stated, err := semver.NewVersion(p.KubeVersion)
	isStated := err == nil
	// An Argo CD from before the removals shows a cluster that may be as old.
	mayBeOld := p.Graph.World.Argo.Version.Before(2, 8)
	var faults []*model.Fault
	for _, app := range p.Graph.World.Apps {
		for node := range p.manifestsOf(app) {
			removal, isRemoved := removalOf(node)
			if !isRemoved || (isStated && stated.Minor() < uint64(removal.Minor)) {
				continue
			}
			fault := p.removedAPIFault(node, removal)
			if isStated || (removal.Minor <= assumedMinor && !mayBeOld) {
				markRefused(fault, node)
			}
			if !isStated {
				fault.Assumptions = append(fault.Assumptions, "the cluster runs Kubernetes "+removal.Release()+" or later")
				fault.Advice = strings.TrimSpace(fault.Advice + " State the cluster's version as kubeVersion in " +
					".syncmend.yaml to settle this.")
			}
			if mayBeOld && !isStated {
				fault.Family = alike + removedAPIID // the one cause is an old cluster, which has yet to be upgraded
			}
			// An older cluster may not serve the successor, so a patch takes the cluster's version or its error.
			fault.Curable = fault.Curable && isStated
			faults = append(faults, fault)
		}
	}
	return faults
}

func inspectRemovedAPIs(s *Stuck) []Cause {
	var causes []Cause
	for node := range s.manifestsOf(s.App) {
		removal, isRemoved := removalOf(node)
		if !isRemoved {
			continue
		}
		explains := func(symptom model.Symptom) bool {
			groupFits := symptom.Missing.Group == "" || symptom.Missing.Group == node.Ref.Group
			isUnserved := symptom.Topic == wrongVersionTopic || symptom.Sign == model.SignUnknownKind
			return isUnserved && groupFits && symptom.IsAbout(node.Ref)
		}
		if slices.ContainsFunc(s.Evidence.Symptoms, explains) {
			fault := s.removedAPIFault(node, removal)
			fault.Refused = true
			causes = append(causes, Cause{Fault: fault, Rank: Fails, Explains: explains})
		}
	}
	return causes
}

func (p *Pass) removedAPIFault(node *model.Node, removal kube.Removal) *model.Fault {
	written := node.Object.Body.String("apiVersion")
	fault := p.objectFault(removedAPIID, node, kube.Path{"apiVersion"}, written)
	fault.Message = fmt.Sprintf("%s is written as %s, which Kubernetes stopped serving in %s",
		node.Ref, written, removal.Release())
	switch difference := p.differenceInSuccessor(node, removal); {
	case removal.Successor == "":
		fault.Advice = "The kind is gone. Remove the object, and label the namespace for Pod Security Admission instead."
	case difference != "":
		fault.Advice = "Rewrite it as " + removal.Successor + ". Changing the apiVersion alone won't do: " + difference + "."
	default:
		fault.Advice = "Write it as " + removal.Successor + ", in which its fields mean the same."
		// Under another group it is another object to Argo CD.
		fault.Curable = kube.GroupOf(removal.Successor) == node.Ref.Group
	}
	if fault.Curable {
		// No sync passes its validation until all of them are mended.
		fault.Family = alike + removedAPIID + ":" + node.App.Name + ":" + written
	}
	return fault
}

// differenceInSuccessor says why a manifest wouldn't mean the same under the served version, or "".
func (p *Pass) differenceInSuccessor(node *model.Node, removal kube.Removal) string {
	if difference := removal.DifferenceFor(node.Object.Body); difference != "" {
		return difference
	}
	group, version := kube.SplitAPIVersion(removal.Successor)
	successor := p.Known.Schemas.BuiltIn(kube.GroupKind{Group: group, Kind: node.Ref.Kind}, version)
	if unknown := successor.UnknownFields(node.Object.Body); len(unknown) > 0 {
		return "that version has no " + listInWords(unknown)
	}
	return ""
}

func useServedVersion(_ *Pass, fault *model.Fault) []plan.Plan {
	object := fault.At.Object
	removal, _ := kube.RemovalOf(object.Group, object.Version, object.Kind)
	what := "write " + object.String() + " as " + removal.Successor
	return []plan.Plan{plan.Of(what, model.Change{
		App: fault.App, Object: object, Path: kube.Path{"apiVersion"}, Value: removal.Successor, InPlace: true, What: what,
	})}
}
