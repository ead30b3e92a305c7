package catalog

import (
	"maps"
	"strings"

	"github.com/syncmend/syncmend/internal/catalog/facts"
	"github.com/syncmend/syncmend/internal/model"
)

// temper withdraws, for a version that wasn't measured, each claim that could alone make an app block
// unless the neighbour on the version's other side bears it out.
func temper(objects, neighbour map[string]facts.Object) {
	for id, object := range objects {
		other := neighbour[id]
		if runsFirst(object.Body) && hasPods(object.Body) && !runsFirst(other.Body) {
			delete(objects, id)
			continue
		}
		if runsFirst(other.Body) && !runsFirst(object.Body) && !hasPods(object.Body) {
			object.Body = other.Body // a hook's need may already have become a hook too
		}
		if object.Size > facts.SizeLimit && other.Size <= facts.SizeLimit {
			object.Size = other.Size
		}
		if served := other.Body.Map("spec", "versions"+facts.ListSuffix); served != nil {
			both := maps.Clone(served)
			maps.Copy(both, object.Body.Map("spec", "versions"+facts.ListSuffix))
			object.Body = facts.Merge(object.Body, model.Fields{"spec": model.Fields{"versions" + facts.ListSuffix: both}})
		}
		objects[id] = object
	}
}

// runsFirst reports whether an object is a PreSync hook.
func runsFirst(body model.Fields) bool {
	annotations := body.Map("metadata", "annotations")
	if hook := annotations.String(model.HookAnnotation); hook != "" {
		return strings.Contains(hook, "PreSync")
	}
	hook := annotations.String(model.HelmHookAnnotation)
	return strings.Contains(hook, "pre-install") || strings.Contains(hook, "pre-upgrade")
}

func hasPods(body model.Fields) bool {
	return body.String("kind") == "Job" || body.String("kind") == "Pod"
}
