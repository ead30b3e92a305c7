package rules

import (
	_ "embed"
	"regexp"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/absent-key.md
var absentKeyDoc string

const absentKeyID = "absent-key"

const absentKeyTopic = "missing-key"

var keyNotFound = regexp.MustCompile(`(?:find key|non-existent (?:config|secret) key:) (\S+)`)

func absentKey() Rule { return Rule{ID: absentKeyID, Doc: absentKeyDoc, Explain: explainAbsentKey} }

func keyIn(symptom model.Symptom) string {
	if match := keyNotFound.FindStringSubmatch(symptom.Text); match != nil {
		return match[1]
	}
	return ""
}

// holderIn is the object that lacks a key. The text about a volume doesn't name it, and the pod's manifest does.
func (s *Stuck) holderIn(symptom model.Symptom) kube.Ref {
	if reader := s.NodeNamed(symptom.Reader); reader != nil && symptom.Subject.Name == "" {
		for _, read := range kube.KeyReads(reader.Ref.GroupKind(), reader.Object.Body) {
			if read.Key == keyIn(symptom) {
				return kube.Ref{Kind: read.Kind, Namespace: reader.Ref.Namespace, Name: read.Name}
			}
		}
	}
	return s.placed(symptom.Subject)
}

func explainAbsentKey(s *Stuck, symptom model.Symptom) *model.Fault {
	key := keyIn(symptom)
	if symptom.Topic != absentKeyTopic || key == "" {
		return nil
	}
	holder := s.holderIn(symptom)
	lack := model.Symptom{Sign: model.SignNoObject, Topic: symptom.Topic, Subject: symptom.Reader, Missing: holder}
	if deadlock := s.listedDeadlock(lack); deadlock != nil && deadlock.Verdict == model.Blocks {
		deadlock.Message += "; the live one lacks the key " + key
		return deadlock
	}
	message := s.NameOf(symptom.Reader) + " reads the key " + key + ", which " + holder.String() + " lacks"
	if holder.Name == "" {
		message = s.NameOf(symptom.Reader) + " mounts the key " + key + ", which its ConfigMap or Secret lacks"
	}
	keys, areKnown := s.onCluster(holder).Keys()
	if len(keys) > 0 && !slices.Contains(keys, key) {
		message += "; it has " + listInWords(keys)
	}
	fault := s.ofOperation(absentKeyID, symptom.Topic, message)
	fault.At = s.anchorOf(symptom.Reader, key)
	provider := s.providerOf(holder)
	advice := "What could be rendered doesn't make " + holder.String() + ", so a person must supply the value where it " +
		"is made, or correct the reference."
	switch {
	case holder.Name == "":
		fault.Advice = "Supply that key, or correct the volume's items." + s.Afterwards()
		return fault
	case provider == nil:
	case mayGiveKey(provider, key):
		advice = provider.Ref.String() + " of app " + provider.App.Name + " should give the key. See why the cluster " +
			"doesn't have it yet: that app may not be synced, or the source may lack the value."
	default:
		advice = "Have " + provider.Ref.String() + " of app " + provider.App.Name + " give the key, or correct the reference."
	}
	if fault.Advice = advice + s.Afterwards(); areKnown {
		return fault
	}
	return WithStep(fault, fault.Advice+" To see the live keys", kubectlOn("describe", holder))
}

// providerOf finds what the repo has for an object that the app needs, or nil.
func (s *Stuck) providerOf(target kube.Ref) *model.Node {
	for _, wait := range s.WaitsOf(s.App) {
		if len(wait.Need.Providers) > 0 && isSameObject(wait.Need.Target, target) {
			return wait.Need.Providers[0].Node
		}
	}
	return nil
}
