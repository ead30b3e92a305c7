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
	// undeclaredField matches the last key of a field that its kind doesn't have.
	undeclaredField = regexp.MustCompile(`\.(\w+): field not declared in schema`)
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
	isOfItsPod := symptom.Subject.Kind != "Pod" && (symptom.Pod != "" || mentions(symptom, `pods "`, "pod(s)"))
	if symptom.Subject.Name != "" && (isOfItsPod || !strings.Contains(message, symptom.Subject.Name)) {
		message = s.NameOf(symptom.Subject) + ": " + message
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
	if symptom.Topic == "render" {
		s.adviseOnSource(fault, symptom)
	}
	if match := undeclaredField.FindStringSubmatch(symptom.Text); match != nil {
		s.pointToField(fault, symptom, match[1])
	}
	fault.Shared = s.sharedBy(symptom)
	return fault
}

// adviseOnSource is for the failures of a render that no file of the checkout causes.
func (s *Stuck) adviseOnSource(fault *model.Fault, symptom model.Symptom) {
	switch {
	case mentions(symptom, "to a commit SHA"):
		fault.At = s.settingAnchor("targetRevision")
		fault.Advice = "The repository has no such branch or tag; it may have been deleted after a merge. Point " +
			"targetRevision at one that exists."
	case mentions(symptom, "helm pull") && mentions(symptom, "not found"):
		fault.At = s.settingAnchor("targetRevision")
		fault.Advice = "The chart's repository doesn't have that chart or version. Name one that it has, or its new URL."
	case mentions(symptom, "No space left on device", "index.lock", "shallow.lock"):
		WithStep(fault, "The repo-server's disk is full, or its copy of the repo is locked, so nothing in Git is at "+
			"fault. Restart the repo-server, and give it more room if this returns. Then try again",
			s.AppCommand("get")+" --hard-refresh")
	case mentions(symptom, "message larger than max"):
		fault.Advice = "The app's manifests are more than Argo CD's parts may send each other. Split the app, or raise " +
			"ARGOCD_GRPC_MAX_SIZE_MB on the repo-server, the server and the application controller."
	case mentions(symptom, "cmp-server plugin", "plugin supporting the given repository"):
		fault.At = s.settingAnchor("plugin")
		fault.Advice = "No sidecar of the repo-server offers this plugin for the app. Check that the sidecar runs, that " +
			"the name ends in its version if it has one, and that its discovery rule fits the app's folder."
	case mentions(symptom, "must specify --enable-helm"):
		fault.Advice = "The kustomization has helmCharts, which Argo CD renders only with --enable-helm under " +
			"kustomize.buildOptions in argocd-cm. That setting holds for every app."
	case mentions(symptom, "deadline exceeded", "timeout after"):
		WithStep(fault, "The render timed out, which the manifests need not cause. Check the repo-server's load and its "+
			"network, or raise its timeout. Then try again", s.AppCommand("get")+" --hard-refresh")
	}
}

// pointToField finds the object that has a field, since the error of a comparison doesn't name it.
func (s *Stuck) pointToField(fault *model.Fault, symptom model.Symptom, key string) {
	var having []*model.Node
	for node := range s.manifestsOf(s.App) {
		if symptom.IsAbout(node.Ref) && strings.Contains(string(node.Object.JSON), `"`+key+`":`) {
			having = append(having, node)
		}
	}
	if len(having) == 1 {
		fault.Message = having[0].Ref.String() + " has the field " + key + ", which is not declared in its schema"
		fault.At = NodeAnchor(having[0], key)
		fault.Advice = "Correct its spelling or its indentation. If a newer version has the field, upgrade the CRD or " +
			"Argo CD, or compare with ServerSideDiff=true."
	}
}

// sharedBy names the causes that lie outside the app, so that every app which they stop has the same.
func (s *Stuck) sharedBy(symptom model.Symptom) string {
	switch {
	case symptom.Topic == "repo-server", symptom.Topic == "redis":
		return symptom.Topic
	case slices.Contains([]string{"cluster-cache", "pod-network", "apply-migration"}, symptom.Topic):
		return symptom.Topic + " " + s.App.Cluster
	case symptom.Topic == "webhook-timeout", symptom.Topic == "webhook-certificate":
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
	name := escape.Shell(s.cliName())
	return strings.NewReplacer(" APP ", " "+name+" ", " APP`", " "+name+"`").Replace(symptom.Advice)
}

// NotOrdering makes the fault for a cause that is known, is not one of order, and has no rule of its own.
func (s *Stuck) NotOrdering(topic, cause, advice string) *model.Fault {
	return s.Advised(Other, model.NotOrdering, topic, cause, advice)
}
