package model

import (
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
)

// IsAbout reports whether an object may be the symptom's subject. A text that names no subject may be about any.
func (s Symptom) IsAbout(object kube.Ref) bool { return MayName(s.Subject, object) }

// Troubled is the object that doesn't work, as far as the text names it.
func (s Symptom) Troubled() kube.Ref {
	if s.Reader.Name != "" {
		return s.Reader
	}
	return s.Subject
}

// MayName reports whether a ref from an error text, in which any part may be missing, can stand for an object.
func MayName(text, object kube.Ref) bool {
	kindFits := text.Kind == "" || strings.EqualFold(text.Kind, object.Kind)
	isGenerated := strings.HasSuffix(object.Name, "-") && strings.HasPrefix(text.Name, object.Name)
	nameFits := text.Name == "" || text.Name == object.Name || isGenerated
	return kindFits && nameFits
}

// ShowsUnmet reports whether the symptom says that a need is not met.
func (s Symptom) ShowsUnmet(need *Need) bool {
	if need == nil {
		return false
	}
	missing, target := s.Missing, need.Target
	switch s.Sign {
	case SignUnknownKind, SignUnservedApply:
		groupFits := missing.Group == "" || missing.Group == target.Group
		kindFits := missing.Kind == "" || missing.Kind == target.Kind
		return need.Kind == NeedCRD && groupFits && kindFits
	case SignNoNamespace:
		return need.Kind == NeedNamespace && missing.Name == target.Name
	case SignNoProject:
		return need.Kind == NeedProject && MayName(missing, target)
	case SignWebhookDown:
		return need.Kind == NeedWebhook && (missing.Name == "" || missing.Name == target.Name)
	case SignNoObject, SignPullSecret, SignNoController:
		return missing.Name != "" && MayName(missing, target)
	case SignFirstConsumer:
		return need.Kind == NeedConsumer
	default:
		return false
	}
}
