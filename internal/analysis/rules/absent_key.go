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

func explainAbsentKey(s *Stuck, symptom model.Symptom) *model.Fault {
	key := keyIn(symptom)
	if symptom.Topic != absentKeyTopic || key == "" {
		return nil
	}
	holder := s.placed(symptom.Subject)
	message := s.nameOf(symptom.Reader) + " reads the key " + key + ", which " + holder.String() + " lacks"
	if holder.Name == "" {
		message = s.nameOf(symptom.Reader) + " mounts the key " + key + ", which its ConfigMap or Secret lacks"
	}
	if keys, known := s.onCluster(holder).Keys(); known && len(keys) > 0 && !slices.Contains(keys, key) {
		message += "; it has " + listInWords(keys)
	}
	fault := s.ofOperation(absentKeyID, symptom.Topic, message)
	fault.At = s.anchorOf(symptom.Reader, key)
	provider := s.providerOf(holder)
	advice := "What could be rendered doesn't make " + holder.String() + ", so a person must supply the value where it " +
		"is made, or correct the reference."
	switch {
	case holder.Name == "":
		fault.Advice = "Supply that key, or correct the volume's items." + s.afterwards()
		return fault
	case provider == nil:
	case mayGiveKey(provider, key):
		advice = provider.Ref.String() + " of app " + provider.App.Name + " should give the key. See why the cluster " +
			"doesn't have it yet: that app may not be synced, or the source may lack the value."
	default:
		advice = "Have " + provider.Ref.String() + " of app " + provider.App.Name + " give the key, or correct the reference."
	}
	return WithStep(fault, advice+s.afterwards()+" To see the live keys", kubectlOn("describe", holder))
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
