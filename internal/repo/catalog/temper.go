package catalog

import (
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// temper withdraws, for a version that wasn't measured, each claim that could alone make an app block
// unless the neighbour on the version's other side bears it out.
func temper(objects, neighbour map[string]facts.Object) {
	kinds := map[string]bool{}
	for _, other := range neighbour {
		kinds[other.Body.String("kind")] = true
	}
	for id, object := range objects {
		other := neighbour[id]
		switch {
		case runsFirst(object.Body) && hasPods(object.Body) && !runsFirst(other.Body),
			isExtension(object.Body) && !kinds[object.Body.String("kind")]:
			delete(objects, id)
			continue
		case runsFirst(other.Body) && !hasPods(object.Body):
			object.Body = other.Body // what a hook needs may have become a hook too
		case object.Size > facts.SizeLimit:
			if other.Size <= facts.SizeLimit {
				object.Size = other.Size
			}
			object.Body = withFieldsOf(other.Body, object.Body, "metadata", "annotations") // the chart may have added ServerSideApply
		}
		object.Body = withFieldsOf(other.Body, object.Body, "spec", "versions"+facts.ListSuffix)
		objects[id] = object
	}
}

// withFieldsOf adds to a body what the other has in one map.
func withFieldsOf(other, body kube.Fields, section, key string) kube.Fields {
	if other.Map(section, key) == nil {
		return body
	}
	return kube.MergePatch(body, kube.Fields{section: kube.Fields{key: kube.MergePatch(other.Map(section, key), body.Map(section, key))}})
}

// isExtension reports whether an object may be a custom resource or a webhook, which is to say that it may need another app.
func isExtension(body kube.Fields) bool {
	return strings.Contains(body.String("apiVersion"), ".") && body.String("kind") != "CustomResourceDefinition"
}

// runsFirst reports whether an object is a PreSync hook.
func runsFirst(body kube.Fields) bool {
	annotations := body.Map("metadata", "annotations")
	if hook := annotations.String(argo.HookAnnotation); hook != "" {
		return strings.Contains(hook, "PreSync")
	}
	hook := annotations.String(argo.HelmHookAnnotation)
	return strings.Contains(hook, "pre-install") || strings.Contains(hook, "pre-upgrade")
}

func hasPods(body kube.Fields) bool {
	return body.String("kind") == "Job" || body.String("kind") == "Pod"
}
