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
	match := excludedField.FindStringSubmatch(symptom.Text)
	if match == nil || manifest == nil || node.Object.StandIn != nil {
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
	strategy := kube.AsFields(manifest.At(parent)).String("type")
	if field := strings.TrimPrefix(parent.String(), "spec."); field == "strategy" || field == "updateStrategy" {
		// The field comes back as a default unless the type changes in the same request.
		patch := kube.Fields{"spec": kube.Fields{field: kube.Fields{"type": strategy, "rollingUpdate": nil}}}
		encoded, _ := json.Marshal(patch) // it holds only strings
		command = kubectlOn("patch", ref) + " --type merge -p " + escape.Shell(string(encoded))
	}
	return WithStep(fault, "The manifest is valid. An apply doesn't remove a field that Argo CD never set, so clear it "+
		"on the cluster once, together with the change that rules it out, and sync again", command)
}

// pathInError reads a path as the API server writes it, such as spec.containers[0].env[1].valueFrom.
func pathInError(written string) kube.Path {
	var path kube.Path
	for step := range strings.SplitSeq(strings.NewReplacer("[", ".", "]", "").Replace(strings.TrimLeft(written, "[")), ".") {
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
