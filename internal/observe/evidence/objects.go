package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// snapshotIn collects the Kubernetes objects in decoded documents. It is nil if there is neither one nor a list.
func snapshotIn(documents []any) (*model.Snapshot, error) {
	lists := listsIn(documents, 0)
	if lists == nil {
		return nil, nil
	}
	snapshot := &model.Snapshot{}
	for _, list := range lists {
		if err := snapshot.AddList(list); err != nil {
			return nil, fmt.Errorf("the snapshot's %q field is damaged: %s", model.SnapshotKey, word(err.Error()))
		}
	}
	return snapshot, nil
}

// listsIn turns each object and each list of objects into a List whose items all have a kind.
func listsIn(value any, depth int) []kube.Fields {
	if depth > maxNesting {
		return nil
	}
	var lists []kube.Fields
	if documents, isArray := value.([]any); isArray {
		for _, document := range documents {
			lists = append(lists, listsIn(document, depth+1)...)
		}
		return lists
	}
	doc := kube.AsFields(value)
	if object := asObject(doc, nil); object != nil {
		return []kube.Fields{{"items": []any{object}}}
	}
	var items []any
	for _, item := range doc.List("items") {
		if object := asObject(item, doc); object != nil {
			items = append(items, object)
		} else {
			lists = append(lists, listsIn(item, depth+1)...)
		}
	}
	isKubernetesList := doc.String("apiVersion") != "" && strings.HasSuffix(doc.String("kind"), "List")
	if items != nil || isKubernetesList {
		lists = append(lists, kube.Fields{"items": items, model.SnapshotKey: asJSON(doc[model.SnapshotKey])})
	}
	return lists
}

// typeMeta is what an object says it is.
type typeMeta struct{ APIVersion, Kind string }

// kindOf is false for what is no Kubernetes object. The items of a typed list, such as a PodList, take its kind.
func kindOf(item, list kube.Fields) (typeMeta, bool) {
	kind := cmp.Or(item.String("kind"), strings.TrimSuffix(list.String("kind"), "List"))
	apiVersion := cmp.Or(item.String("apiVersion"), list.String("apiVersion"))
	// Argo CD's API leaves out both.
	mayBeApplication := kind == "" || kind == argo.ApplicationKind
	looksLikeApplication := item.Map("spec", "destination") != nil || isStatus(item.Map("status"))
	if mayBeApplication && looksLikeApplication {
		kind = argo.ApplicationKind
		apiVersion = argo.Group + "/v1alpha1"
	}
	return typeMeta{apiVersion, kind}, kind != "" && apiVersion != "" && item.String("metadata", "name") != ""
}

// asObject copies an object, with its kind filled in. It returns nil for anything else.
func asObject(item, list kube.Fields) map[string]any {
	kind, isObject := kindOf(item, list)
	if !isObject {
		return nil
	}
	object := kube.AsFields(asJSON(map[string]any(item)))
	object["kind"] = kind.Kind
	object["apiVersion"] = kind.APIVersion
	return object
}

// asJSON copies a value of YAML into the types that JSON decodes to.
func asJSON(value any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := maps.Clone(v)
		for key, field := range v {
			fields[key] = asJSON(field)
		}
		return fields
	case map[any]any:
		fields := map[string]any{}
		for key, field := range v {
			fields[fmt.Sprint(key)] = asJSON(field)
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = asJSON(item)
		}
		return items
	case int, int64, uint64:
		number, _ := strconv.ParseFloat(fmt.Sprint(v), 64)
		return number
	case time.Time:
		return v.Format(time.RFC3339Nano)
	}
	return value
}

// withoutPlainObjects takes out of decoded documents the objects that only the snapshot reads, which is all but Argo
// CD's own.
func withoutPlainObjects(documents []any, list kube.Fields) []any {
	var rest []any
	for _, document := range documents {
		doc := kube.AsFields(document)
		kind, isObject := kindOf(doc, list)
		nested, isArray := document.([]any)
		items, isList := doc["items"].([]any)
		switch {
		case isObject && kind.Kind != argo.ApplicationKind && kind.Kind != argo.ApplicationSetKind:
		case isArray:
			rest = append(rest, withoutPlainObjects(nested, nil))
		case isList:
			rest = append(rest, withoutPlainObjects(items, doc))
		default:
			rest = append(rest, document)
		}
	}
	return rest
}
