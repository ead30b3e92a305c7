package needs

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Description is what the descriptions of controllers say of one custom resource. A ref in it has the resource's own
// namespace unless it names another, even if its kind has none. The namespace "*" stands for any.
type Description struct {
	// Controllers are the names of those that serve its kind.
	Controllers []string
	// Needs are the objects without which it isn't ready, and Yields those that its controller makes from it.
	Needs, Yields []kube.Ref
	// Degrades is set when an unmet need makes it Degraded, not Progressing.
	Degrades bool
}

// Describe reads a custom resource as the descriptions of controllers say, with no regard to any world.
func (k *Knowledge) Describe(object kube.Fields) Description {
	var description Description
	var described model.ControlledKind
	kind := object.GroupKind()
	for _, controller := range k.controllers {
		if !matchesAny(controller.Groups, kind.Group) {
			continue
		}
		at := slices.IndexFunc(controller.Kinds, func(k model.ControlledKind) bool { return matches(k.Kind, kind.Kind) })
		if at < 0 && controller.OnlyListedKinds {
			continue
		}
		description.Controllers = append(description.Controllers, controller.Name)
		if at >= 0 && described.Kind == "" {
			described = controller.Kinds[at]
		}
	}
	description.Needs = namedBy(object, described.Needs)
	description.Yields = namedBy(object, described.Yields)
	description.Degrades = described.Degrades
	return description
}

func namedBy(object kube.Fields, described []model.Reference) []kube.Ref {
	var found []kube.Ref
	for _, d := range described {
		for _, at := range placesOf(d, object) {
			if target, counts := readReference(d, object, at); counts && !d.Late {
				target.Namespace = cmp.Or(target.Namespace, object.String("metadata", "namespace"))
				found = append(found, target)
			}
		}
	}
	return found
}

// ControllersIn names the known controllers that a container image runs.
func (k *Knowledge) ControllersIn(image string) []string {
	var names []string
	for _, controller := range k.controllers {
		if imageMatches(controller.Images, imageName(image)) {
			names = append(names, controller.Name)
		}
	}
	return names
}

// ShipsHealthCheck reports whether some version of Argo CD has a health check of its own for a kind.
func (k *Knowledge) ShipsHealthCheck(kind kube.GroupKind) bool {
	return k.health.healthCheck(kind, model.ArgoSettings{}) != model.Off
}
