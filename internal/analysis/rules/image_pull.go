package rules

import (
	"cmp"
	_ "embed"
	"path"
	"regexp"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/image-pull.md
var imagePullDoc string

const imagePullID = "image-pull"

var quotedImage = regexp.MustCompile(`image (?:tag |name )?"([^"\s]+)"`)

func imagePull() Rule { return Rule{ID: imagePullID, Doc: imagePullDoc, Explain: explainImagePull} }

func imageIn(symptom model.Symptom) string {
	if match := quotedImage.FindStringSubmatch(symptom.Text); match != nil && symptom.Topic == imagePullID {
		return match[1]
	}
	return ""
}

func explainImagePull(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Topic != imagePullID {
		return nil
	}
	image := cmp.Or(imageIn(symptom), s.containerOf(symptom).String("image"))
	message := s.NameOf(symptom.Subject) + " can't pull its image"
	if image != "" {
		message += " " + image
	}
	why, advice := s.whyNoPull(symptom)
	fault := s.ofOperation(imagePullID, symptom.Topic, message+why)
	fault.At = s.containerAnchor(symptom, "image")
	fault.At.Setting = model.Setting{Key: "tag", Value: tagOf(image)}
	if inGit := s.imageInPlaceOf(image, symptom.Subject); inGit != "" {
		advice = "This checkout has " + inGit + " in its place, so see first whether that has been synced. " + advice
	}
	fault.Shared = image
	if why == "" && !s.Evidence.SawEvents {
		return WithStep(fault, advice+s.Afterwards()+" The registry's answer is in", s.DescribeCommand(s.podOf(symptom)))
	}
	fault.Advice = advice + s.Afterwards()
	return fault
}

func tagOf(image string) string {
	name, _, _ := strings.Cut(path.Base(image), "@")
	_, tag, _ := strings.Cut(name, ":")
	return tag
}

// imageInPlaceOf finds the same image with another tag in a workload's manifest, or is empty.
func (s *Stuck) imageInPlaceOf(image string, workload kube.Ref) string {
	other, repository := "", strings.TrimSuffix(image, tagOf(image))
	for _, container := range s.containersInGit(workload) {
		switch inGit := container.String("image"); {
		case inGit == image:
			return ""
		case tagOf(image) != "" && strings.HasPrefix(inGit, repository):
			other = inGit
		}
	}
	return other
}

func (s *Stuck) whyNoPull(symptom model.Symptom) (why, advice string) {
	for _, absent := range s.textsOf("pull-secret") {
		if absent.IsAbout(symptom.Subject) {
			return ": its pull secret " + absent.Missing.Name + " doesn't exist",
				"Create that Secret in the namespace " + s.placed(symptom.Subject).Namespace + ", or correct imagePullSecrets."
		}
	}
	switch {
	case mentions(symptom, "InvalidImageName", "invalid reference format"):
		return ": that is no valid image name", "Correct the name. A value that a template left empty is the usual reason."
	case mentions(symptom, "toomanyrequests", "Too Many Requests"):
		return ": the registry's rate limit is reached", "Give the pod a pull secret for that registry, or use a mirror."
	case mentions(symptom, "no match for platform", "no matching manifest"):
		return ": it isn't built for the node's platform", "Publish it for that platform, or select nodes that it fits."
	case mentions(symptom, "unauthorized", "denied", "Forbidden", "authentication required", "no basic auth"):
		advice = "If the name is right, the image is private. Give the pod imagePullSecrets, or its nodes access."
		if secrets := s.podSpecInGit(symptom.Subject).List("imagePullSecrets"); len(secrets) > 0 {
			advice = "If the name is right, the credential in the pull secret " + secrets[0].String("name") +
				" has expired, or isn't for this registry. Renew it."
		}
		return ": the registry denies access", advice
	case mentions(symptom, "manifest unknown", "not found", "NotFound"):
		return ": the registry has no such image or tag", "Correct the tag in Git, or publish the image."
	case mentions(symptom, "no such host", "timeout", "connection refused", "x509:"):
		return ": the node can't reach or doesn't trust the registry", "Check the registry's name, and the node's network."
	}
	return "", "Check that the image and its tag exist, and that the node may read the registry."
}
