package drift

import (
	"bytes"
	"encoding/json"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

const lastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"

// builtInTypes is not client-go's own scheme, to which Helm adds the CRD kind.
var builtInTypes = sync.OnceValue(func() *runtime.Scheme {
	types := runtime.NewScheme()
	_ = scheme.AddToScheme(types) // it fails only on a name that is taken
	return types
})

func decode(data []byte) kube.Fields {
	var fields map[string]any
	_ = json.Unmarshal(data, &fields) // what isn't an object has no fields
	return fields
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // it was decoded from JSON
	return data
}

// clone also turns every number into a float64.
func clone(fields kube.Fields) kube.Fields { return decode(encode(fields)) }

func renderedBody(object *model.Object) kube.Fields {
	return normalize(redact.Object(decode(object.JSON)))
}

// lastAppliedOf is nil under server-side apply, where the annotation is at most left over from earlier.
func (c *comparison) lastAppliedOf(live kube.Fields) kube.Fields {
	applied := decode([]byte(live.String("metadata", "annotations", lastAppliedAnnotation)))
	if applied == nil || c.mergesByStructure() {
		return nil
	}
	return normalize(applied)
}

// normalize returns a copy of an object without what Argo CD adds itself or never compares. A null counts as absent.
func normalize(object kube.Fields) kube.Fields { return withoutBookkeeping(asTyped(clone(object))) }

func withoutBookkeeping(fields kube.Fields) kube.Fields {
	delete(fields, "status")
	metadata := fields.Map("metadata")
	delete(metadata.Map("annotations"), lastAppliedAnnotation)
	delete(metadata.Map("annotations"), "argocd.argoproj.io/tracking-id")
	delete(metadata.Map("labels"), "app.kubernetes.io/instance")
	maps.DeleteFunc(metadata, func(key string, value any) bool {
		isWritten := key == "name" || key == "finalizers" || len(kube.AsFields(value)) > 0
		return !isWritten
	})
	if stringData := fields.Map("stringData"); fields.String("kind") == "Secret" && stringData != nil {
		fields["data"] = kube.MergePatch(fields.Map("data"), stringData)
		delete(fields, "stringData")
	}
	dropNulls(map[string]any(fields))
	return fields
}

func dropNulls(value any) {
	fields := kube.AsFields(value)
	for key, inner := range fields {
		if inner == nil {
			delete(fields, key)
		}
		dropNulls(inner)
	}
	items, _ := value.([]any)
	for _, item := range items {
		dropNulls(item)
	}
}

func kindOf(object kube.Fields) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(object.String("apiVersion"), object.String("kind"))
}

// IsBuiltIn reports whether Argo CD has a Go type for an object. It has none for a CRD or an APIService.
func IsBuiltIn(object *model.Object) bool { return isBuiltIn(object.Body) }

func isBuiltIn(object kube.Fields) bool { return builtInTypes().Recognizes(kindOf(object)) }

// asTyped passes a built-in object through its Go type, which respells quantities and leaves zero values out. One
// that doesn't fit its type stays as it is, in Argo CD too.
func asTyped(object kube.Fields) kube.Fields {
	typed, err := builtInTypes().New(kindOf(object))
	if err != nil || object.String("kind") == "Secret" {
		return object
	}
	decoder := json.NewDecoder(bytes.NewReader(encode(object)))
	decoder.DisallowUnknownFields()
	if decoder.Decode(typed) != nil {
		return object
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return object
	}
	return kube.AsFields(keepOnly(map[string]any(object), map[string]any(clone(fields))))
}

// keepOnly returns a value with only the keys that a shape has too. It keeps every item of a list.
func keepOnly(shape, value any) any {
	if keys, fields := kube.AsFields(shape), kube.AsFields(value); keys != nil && fields != nil {
		kept := map[string]any{}
		for key := range keys {
			if inner, isThere := fields[key]; isThere {
				kept[key] = keepOnly(keys[key], inner)
			}
		}
		return kept
	}
	shapes, _ := shape.([]any)
	items, isList := value.([]any)
	if !isList {
		return value
	}
	kept := make([]any, len(items))
	for i, item := range items {
		if kept[i] = item; i < len(shapes) {
			kept[i] = keepOnly(shapes[i], item)
		}
	}
	return kept
}
