package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// FromFields makes an object of a decoded manifest. The object keeps body, so the caller must not change it afterwards.
func FromFields(body map[string]any, origin model.Origin) (*model.Object, error) {
	if kube.Fields(body).String("kind") == "" {
		return nil, errorAt(origin.File, origin.Line, "the document has no kind, so it is no Kubernetes object")
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, errorAt(origin.File, origin.Line, "the object has no JSON form: "+err.Error())
	}
	return Assemble(body, encoded, origin), nil
}

// Assemble makes an object of a manifest that is at hand both decoded and encoded.
func Assemble(body kube.Fields, encoded []byte, origin model.Origin) *model.Object {
	group, version := kube.SplitAPIVersion(body.String("apiVersion"))
	object := &model.Object{
		Ref: kube.Ref{
			Group:     group,
			Kind:      body.String("kind"),
			Namespace: body.String("metadata", "namespace"),
			Name:      cmp.Or(body.String("metadata", "name"), body.String("metadata", "generateName")),
		},
		Version: version,
		JSON:    encoded,
		Body:    body,
		Size:    len(encoded),
		Origin:  origin,
	}
	if object.IsCRD() {
		object.Body = withoutSchemas(body)
	}
	return object
}

func withoutSchemas(crd kube.Fields) kube.Fields {
	spec := maps.Clone(crd.Map("spec"))
	if spec == nil {
		return crd
	}
	delete(spec, "validation")
	if versions, ok := spec["versions"].([]any); ok {
		versions = slices.Clone(versions)
		for i, version := range versions {
			if fields := maps.Clone(kube.AsFields(version)); fields != nil {
				delete(fields, "schema")
				versions[i] = map[string]any(fields)
			}
		}
		spec["versions"] = versions
	}
	crd = maps.Clone(crd)
	crd["spec"] = map[string]any(spec)
	return crd
}

// Unquoted describes each annotation and label whose value is a number, a boolean or a collection.
// Argo CD refuses an app that has such an object.
func Unquoted(object *model.Object) []string {
	var problems []string
	for _, field := range []string{"annotation", "label"} {
		for key, value := range object.Body.Map("metadata", field+"s") {
			if _, isText := value.(string); !isText && value != nil {
				const format = "%s %s of %s is not a string; put its value in quotes"
				problems = append(problems, fmt.Sprintf(format, field, key, object.Ref))
			}
		}
	}
	slices.Sort(problems)
	return problems
}
