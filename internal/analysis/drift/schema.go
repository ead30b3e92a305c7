package drift

import (
	"maps"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/suggest"
)

// schemaOf finds the schema of a custom resource on its cluster, or else in the repo. It is nil if neither has it.
func (a *App) schemaOf(object *model.Object) kube.Fields {
	if isBuiltIn(object.Body) {
		return nil
	}
	defines := func(crd kube.Fields) bool {
		return crd.String("spec", "group") == object.Group && crd.String("spec", "names", "kind") == object.Kind
	}
	for _, crd := range a.cluster.List("apiextensions.k8s.io", "CustomResourceDefinition", "") {
		if schema := versionSchema(crd.Body, object.Version); defines(crd.Body) && schema != nil {
			return schema
		}
	}
	for _, app := range a.graph.World.Apps {
		for _, crd := range app.Objects {
			if app.Cluster == a.app.Cluster && crd.IsCRD() && crd.StandIn == nil && defines(crd.Body) {
				return versionSchema(decode(crd.JSON), object.Version)
			}
		}
	}
	return nil
}

func versionSchema(crd kube.Fields, name string) kube.Fields {
	for _, version := range crd.List("spec", "versions") {
		if version.String("name") == name {
			return version.Map("schema", "openAPIV3Schema")
		}
	}
	return nil
}

// schemaAt is the schema of a field, or nil.
func schemaAt(schema kube.Fields, path kube.Path) kube.Fields {
	for _, step := range path {
		switch key, isKey := step.(string); {
		case !isKey:
			schema = schema.Map("items")
		case schema.Map("properties", key) != nil:
			schema = schema.Map("properties", key)
		default:
			schema = schema.Map("additionalProperties")
		}
	}
	return schema
}

// addDefaults fills a value in as the API server does.
func addDefaults(schema kube.Fields, value any) {
	if schema == nil {
		return
	}
	if fields := kube.AsFields(value); fields != nil {
		for key := range schema.Map("properties") {
			if given := schema.Get("properties", key, "default"); fields[key] == nil && given != nil {
				fields[key] = clone(kube.Fields{"": given})[""]
			}
		}
		for key, inner := range fields {
			addDefaults(schemaAt(schema, kube.Path{key}), inner)
		}
	}
	items, _ := value.([]any)
	for _, item := range items {
		addDefaults(schema.Map("items"), item)
	}
}

// isPruned reports whether the CRD has no such field, so that the API server throws it away.
func (c *comparison) isPruned(path kube.Path) bool {
	parent := schemaAt(c.crd, path[:len(path)-1])
	keepsAll := parent.Bool("x-kubernetes-preserve-unknown-fields") || parent["additionalProperties"] != nil
	return parent["properties"] != nil && !keepsAll && path[0] != "metadata" && schemaAt(c.crd, path) == nil
}

// meantInstead finds the field of the schema, or of the live object, for which a dropped one may be a slip: one that
// is spelt nearly the same, or one of that name at another depth.
func (c *comparison) meantInstead(f field) string {
	parent, key := f.path[:len(f.path)-1], f.path.LastKey()
	siblings := slices.Collect(maps.Keys(schemaAt(c.crd, parent).Map("properties")))
	siblings = slices.AppendSeq(siblings, maps.Keys(kube.AsFields(c.live.At(f.livePath[:len(parent)]))))
	written := kube.AsFields(c.rendered.At(parent))
	siblings = slices.DeleteFunc(siblings, func(sibling string) bool { return written[sibling] != nil })
	slices.Sort(siblings)
	if near := suggest.Nearest(key, slices.Compact(siblings)); len(near) > 0 {
		return parent.With(near[0]).String()
	}
	var places []kube.Path
	if len(parent) > 1 {
		places = append(places, parent[:len(parent)-1])
	}
	for _, sibling := range slices.Sorted(maps.Keys(schemaAt(c.crd, parent).Map("properties"))) {
		places = append(places, parent.With(sibling), parent.With(sibling, 0))
	}
	for _, place := range places {
		if schemaAt(c.crd, place).Map("properties", key) != nil {
			return place.With(key).String()
		}
	}
	return ""
}

// isBuiltInDefault reports whether a field inside a list of a built-in kind has the value that Argo CD fills in
// itself before it compares. The apiVersion and kind of a claim template are not among those.
func isBuiltInDefault(f field) bool {
	switch key := f.path.LastKey(); key {
	case "status", "divisor", "apiGroup":
		return true
	case "apiVersion":
		return f.path[:len(f.path)-1].LastKey() == "fieldRef"
	default:
		defaults := map[string]any{
			"protocol": "TCP", "scope": "*", "volumeMode": "Filesystem", "pathType": "ImplementationSpecific",
			"defaultMode": 420.0, "expirationSeconds": 3600.0, "selectPolicy": "Max", "allocationMode": "ExactCount",
		}
		return isEmptyCollection(f.live) || reflect.DeepEqual(defaults[key], f.live)
	}
}
