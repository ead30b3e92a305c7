package catalog

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// keepConfirmed is for a version that wasn't measured. A fact that could alone make an app block stays only if the
// sample on the version's other side, the neighbour, has it too.
func keepConfirmed(objects, neighbour map[string]facts.Object) {
	kinds := map[string]bool{}
	for _, other := range neighbour {
		kinds[other.Body.String("kind")] = true
	}
	for id, object := range objects {
		other := neighbour[id]
		isUnconfirmedHook := isPreSyncHook(object.Body) && hasPods(object.Body) && !isPreSyncHook(other.Body)
		isUnconfirmedKind := isExtension(object.Body) && !kinds[object.Body.String("kind")]
		switch {
		case isUnconfirmedHook, isUnconfirmedKind:
			delete(objects, id)
			continue
		case isPreSyncHook(other.Body) && !hasPods(object.Body):
			object.Body = other.Body // what a hook needs may have become a hook too
		case object.Size > facts.SizeLimit:
			if other.Size <= facts.SizeLimit {
				object.Size = other.Size
			}
			// The chart may have added ServerSideApply.
			object.Body = withFieldsOf(other.Body, object.Body, "metadata", "annotations")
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
	both := kube.MergePatch(other.Map(section, key), body.Map(section, key))
	return kube.MergePatch(body, kube.Fields{section: kube.Fields{key: both}})
}

// isExtension reports whether an object may be a custom resource or a webhook, which is to say that it may need another
// app.
func isExtension(body kube.Fields) bool {
	return strings.Contains(body.String("apiVersion"), ".") && body.String("kind") != "CustomResourceDefinition"
}

func isPreSyncHook(body kube.Fields) bool {
	return slices.Contains(argo.Annotations(body.Map("metadata", "annotations")).Phases(), argo.PreSync)
}

func hasPods(body kube.Fields) bool {
	return body.String("kind") == "Job" || body.String("kind") == "Pod"
}
