package evidence

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Merge adds symptoms to a list. Of two that tell the same fault, the one that names more stays, in the earlier place.
func Merge(list, more []model.Symptom) []model.Symptom {
	for _, s := range more {
		if slices.ContainsFunc(list, func(known model.Symptom) bool { return repeats(s, known) }) {
			continue
		}
		if i := slices.IndexFunc(list, func(known model.Symptom) bool { return repeats(known, s) }); i >= 0 {
			list[i] = s
		} else if len(list) < maxSymptoms {
			list = append(list, s)
		}
	}
	return list
}

// repeats reports whether s says nothing that known doesn't.
func repeats(s, known model.Symptom) bool {
	if !within(s.Subject, known.Subject) || !within(s.Missing, known.Missing) {
		return false
	}
	switch {
	case s.Sign == model.SignUnrecognised:
		return strings.Contains(known.Text, strings.TrimSuffix(s.Text, "."))
	case s.Topic == topicImagePull && known.Topic == topicImagePull:
		return pullDetail(s) <= pullDetail(known)
	case s.Topic == topicProbe && known.Topic == topicProbe:
		// A probe that restarts the container explains one that only finds it unready.
		return strings.Contains(s.Text, "Readiness") || !strings.Contains(known.Text, "Readiness")
	case s.Topic == topicPrune && known.Topic == topicPrune:
		// That the app renders nothing is more than any one of its leftovers says.
		return !strings.Contains(s.Text, "wipe out") || strings.Contains(known.Text, "wipe out")
	case s.Topic == topicUnknownKind && known.Topic == topicWrongVersion:
		// The operation's own message reads the same for a missing CRD and a wrong version.
		return s.Missing.Kind == ""
	}
	return s.Topic == known.Topic
}

// pullDetail ranks the texts of one failed pull: the registry's answer, then the image's name, then the bare state.
func pullDetail(s model.Symptom) int {
	return score(strings.Contains(s.Text, `image "`)) + score(strings.Contains(s.Text, "Failed to pull image"))
}

// within reports whether every field that part has is the same in whole.
func within(part, whole kube.Ref) bool {
	agrees := func(a, b string) bool { return a == "" || a == b }
	return agrees(part.Group, whole.Group) && agrees(part.Kind, whole.Kind) &&
		agrees(part.Namespace, whole.Namespace) && agrees(part.Name, whole.Name)
}
