package rules

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

//go:embed pages/leftover-field.md
var leftoverFieldDoc string

const leftoverFieldID = "leftover-field"

// excludedField matches a refusal of a field that another field rules out.
var excludedField = regexp.MustCompile(
	`([\w.\[\]]+): (?:Forbidden|Invalid value: \S+): (?:may not be (?:specified|used|set)|may only be used|only allowed)`)

// secondAlternative matches a refusal of two fields of which only one may be set.
var secondAlternative = regexp.MustCompile(`([\w.\[\]]+): Forbidden: may not specify more than 1 (\w+) type`)

func leftoverField() Rule {
	return Rule{ID: leftoverFieldID, Doc: leftoverFieldDoc, Explain: explainLeftoverField}
}

func explainLeftoverField(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Topic != "invalid" || s.Evidence.Stale || symptom.Subject.Name == "" {
		return nil
	}
	ref, node := s.placed(symptom.Subject), s.NodeNamed(symptom.Subject)
	var manifest kube.Fields
	if node != nil {
		manifest = node.Object.Body
	}
	if mentions(symptom, "must be specified for an update") && manifest.Get("metadata", "resourceVersion") == nil {
		return s.leftoverVersion(symptom.Topic, ref)
	}
	if manifest == nil || node.Object.StandIn != nil {
		return s.leftoverStrategyUnrendered(symptom, ref)
	}
	if match := secondAlternative.FindStringSubmatch(symptom.Text); match != nil {
		return s.leftoverAlternative(symptom.Topic, node, pathInError(match[1]), match[2])
	}
	match := excludedField.FindStringSubmatch(symptom.Text)
	if match == nil {
		return nil
	}
	path := pathInError(match[1])
	parent := path[:len(path)-1]
	if manifest.At(path) != nil && path[len(parent)] == "valueFrom" {
		path = parent.With("value")
	}
	if manifest.At(path) != nil || manifest.At(parent) == nil {
		return nil
	}
	fault := s.ofOperation(leftoverFieldID, symptom.Topic, path.String()+" is left on the live "+ref.String()+
		" from before, and what Git has now rules it out")
	fault.At = model.Anchor{App: s.App, Object: node.Object, Path: parent}
	command := kubectlOn("edit", ref)
	if field := strings.TrimPrefix(parent.String(), "spec."); field == "strategy" || field == "updateStrategy" {
		command = clearStrategyCommand(ref, field, kube.AsFields(manifest.At(parent)).String("type"))
	}
	return WithStep(fault, "The manifest is valid. "+clearItOnce, command)
}

const clearItOnce = "An apply doesn't remove a field that Argo CD never set, so clear it on the cluster once, " +
	"together with the change that rules it out, and sync again"

// clearStrategyCommand sets the type too, or else rollingUpdate would come back as a default.
func clearStrategyCommand(ref kube.Ref, field, strategy string) string {
	patch := kube.Fields{"spec": kube.Fields{field: kube.Fields{"type": strategy, "rollingUpdate": nil}}}
	encoded, _ := json.Marshal(patch) // it holds only strings
	return kubectlOn("patch", ref) + " --type merge -p " + escape.Shell(string(encoded))
}

func (s *Stuck) leftoverStrategyUnrendered(symptom model.Symptom, ref kube.Ref) *model.Fault {
	if ref.Kind != "Deployment" || !mentions(symptom, "spec.strategy.rollingUpdate: Forbidden") {
		return nil
	}
	fault := s.ofOperation(leftoverFieldID, symptom.Topic, "spec.strategy.rollingUpdate is most likely left on the live "+
		ref.String()+" from before its strategy became Recreate")
	return WithStep(fault, "If its source, which couldn't be rendered, still sets that field, set it to null there. "+
		clearItOnce, clearStrategyCommand(ref, "strategy", "Recreate"))
}

// leftoverAlternative is for a probe's handler or a volume's source, of which Git has one and the live object another.
func (s *Stuck) leftoverAlternative(topic string, node *model.Node, refused kube.Path, what string) *model.Fault {
	parent := refused[:len(refused)-1]
	alternatives := 0
	for _, value := range kube.AsFields(node.Object.Body.At(parent)) {
		if kube.AsFields(value) != nil {
			alternatives++
		}
	}
	if alternatives != 1 {
		return nil
	}
	fault := s.ofOperation(leftoverFieldID, topic, "an earlier "+what+" type is left in "+parent.String()+" of the live "+
		node.Ref.String()+", beside the one that Git has now")
	fault.At = model.Anchor{App: s.App, Object: node.Object, Path: parent}
	return WithStep(fault, "The manifest is valid. "+clearItOnce, kubectlOn("edit", node.Ref))
}

// pathInError reads a path as the API server writes it, such as spec.containers[0].env[1].valueFrom.
func pathInError(written string) kube.Path {
	var path kube.Path
	for _, step := range strings.FieldsFunc(written, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		if index, err := strconv.Atoi(step); err == nil {
			path = append(path, index)
		} else {
			path = append(path, step)
		}
	}
	return path
}

func (s *Stuck) leftoverVersion(topic string, ref kube.Ref) *model.Fault {
	const annotation = "kubectl.kubernetes.io/last-applied-configuration"
	holds := "most likely holds"
	if live := s.onCluster(ref); live != nil {
		if strings.Contains(live.Body.String("metadata", "annotations", annotation), `"resourceVersion"`) {
			holds = "holds"
		}
	}
	fault := s.ofOperation(leftoverFieldID, topic, "the last-applied-configuration annotation of the live "+ref.String()+
		" "+holds+" a resourceVersion, so each apply tries to remove that field and is refused")
	fault.At = s.anchorOf(ref, "")
	return WithStep(fault, "Someone once applied an exported copy of the object. Apply it with "+argo.ServerSideApply+
		", or remove the annotation and sync again", kubectlOn("annotate", ref)+" "+annotation+"-")
}
