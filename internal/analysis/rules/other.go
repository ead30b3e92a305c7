package rules

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

//go:embed pages/other.md
var otherDoc string

// Other is the rule for a cause that has no rule of its own, and for an app whose cause can't be seen.
const Other = "other"

var (
	// invalidField matches the last key of the path in a refusal, as in "is invalid: spec.ports[0].port: ".
	invalidField = regexp.MustCompile(`is invalid: \[?[\w.\[\]/-]*?(\w+)(?:\[\w+\])?: `)
	// quotedCommand matches a whole command in an advice.
	quotedCommand = regexp.MustCompile("`((?:argocd|kubectl) [^`]+)`")
)

func other() Rule {
	return Rule{ID: Other, Doc: otherDoc, Explain: explainOther, Cure: orderCure(nil)}
}

func explainOther(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Sign != model.SignNotOrdering && symptom.Sign != model.SignUnquotedWave {
		return nil
	}
	message := symptom.Text
	if symptom.Subject.Name != "" && !strings.Contains(message, symptom.Subject.Name) {
		message = s.nameOf(symptom.Subject) + ": " + message
	}
	fault := s.NotOrdering(symptom.Topic, message, s.AdviceOf(symptom))
	if match := quotedCommand.FindStringSubmatch(fault.Advice); match != nil {
		fault.Next = match[1]
	}
	field := ""
	if match := invalidField.FindStringSubmatch(symptom.Text); match != nil {
		field = match[1]
	}
	if node := s.NodeNamed(symptom.Subject); node != nil && node.Object.Origin.Kind != model.FromEvidence {
		fault.At = NodeAnchor(node, field)
	} else if gap := s.BrokenGap(); gap != nil && gap.Location.File != "" {
		fault.At = model.Anchor{Location: gap.Location}
		fault.Advice += " It doesn't render here either: " + gap.Reason
	}
	fault.Shared = s.sharedBy(symptom)
	return fault
}

// sharedBy names the causes that lie outside the app, so that every app which they stop has the same.
func (s *Stuck) sharedBy(symptom model.Symptom) string {
	switch {
	case symptom.Topic == "repo-server":
		return symptom.Topic
	case slices.Contains([]string{"cluster-cache", "pod-network", "apply-migration"}, symptom.Topic):
		return symptom.Topic + " " + s.App.Cluster
	case symptom.Topic == "webhook-timeout":
		_, named, _ := strings.Cut(symptom.Text, `webhook "`)
		webhook, _, _ := strings.Cut(named, `"`)
		return symptom.Topic + " " + s.App.Cluster + " " + webhook
	case symptom.Topic == "render" && len(s.App.Sources) > 0:
		return s.App.Sources[0].RepoURL + " " + symptom.Text
	}
	return ""
}

// AdviceOf is the advice that comes with an error text, with the app's name in its commands.
func (s *Stuck) AdviceOf(symptom model.Symptom) string {
	return strings.ReplaceAll(symptom.Advice, " APP ", " "+escape.Shell(s.cliName())+" ")
}

// NotOrdering makes the fault for a cause that is known, is not one of order, and has no rule of its own.
func (s *Stuck) NotOrdering(topic, cause, advice string) *model.Fault {
	return s.Advised(Other, model.NotOrdering, topic, cause, advice)
}
