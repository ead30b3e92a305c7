package needs

import (
	"fmt"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// AnnotationLimit is the most bytes that the keys and values of an object's annotations may hold.
const AnnotationLimit = 262144

const (
	lastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"
	trackingAnnotation    = "argocd.argoproj.io/tracking-id"
)

// AppliedClientSide reports whether the apply writes the last-applied annotation.
func AppliedClientSide(node *model.Node) bool {
	object, app := node.Object, node.App
	inherited := app.HasOption(argo.ServerSideApply) && !object.HasOption("ServerSideApply=false")
	serverSide := inherited || object.HasOption(argo.ServerSideApply)
	return !serverSide && !object.HasOption(argo.Replace) && !app.HasOption(argo.Replace)
}

// annotationBytes is the size of a node's annotations after a client-side apply, which adds a copy of the whole object.
func annotationBytes(node *model.Node) int {
	object := node.Object
	annotations := object.Body.Map("metadata", "annotations")
	own, copied := 0, object.Size+len("\n")
	for key := range annotations {
		if key != lastAppliedAnnotation {
			own += len(key) + len(annotations.String(key))
		}
	}
	if annotations == nil {
		copied += len(`"annotations":{},`)
	}
	if object.Namespace == "" && node.Ref.Namespace != "" {
		copied += len(`,"namespace":""`) + len(node.Ref.Namespace)
	}
	if !node.Ref.IsCRD() {
		namespace := node.Ref.Namespace
		if namespace == "" {
			namespace = node.App.Namespace
		}
		id := fmt.Sprintf("%s:%s/%s:%s/%s", node.App.Name, node.Ref.Group, node.Ref.Kind, namespace, node.Ref.Name)
		own += len(trackingAnnotation) + len(id)
		copied += len(`"":""`) + len(trackingAnnotation) + len(id)
		if len(annotations) > 0 {
			copied += len(",")
		}
	}
	return own + len(lastAppliedAnnotation) + copied
}

// refusedSize is the size of a node's annotations if the API server would refuse them, and otherwise 0.
func refusedSize(node *model.Node) int {
	// The annotations count twice, so an object of a third of the limit is safely under it.
	if node.Object.Size < AnnotationLimit/3 || !AppliedClientSide(node) {
		return 0
	}
	if size := annotationBytes(node); size > AnnotationLimit {
		return size
	}
	return 0
}
