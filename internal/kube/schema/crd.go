package schema

import "encoding/json"

// openAPI is the part of a CRD's schema that gives types.
type openAPI struct {
	Type        string              `json:"type"`
	IntOrString bool                `json:"x-kubernetes-int-or-string"`
	Properties  map[string]*openAPI `json:"properties"`
	Items       *openAPI            `json:"items"`
	Additional  *openAPI            `json:"additionalProperties"`
}

func versionsOf(crd []byte, metadata *Schema) map[string]*Schema {
	var definition struct {
		Spec struct {
			Versions []struct {
				Name   string `json:"name"`
				Schema struct {
					Root *openAPI `json:"openAPIV3Schema"`
				} `json:"schema"`
			} `json:"versions"`
		} `json:"spec"`
	}
	// The decoder goes on past a part of another shape, such as additionalProperties: true, which then allows anything.
	_ = json.Unmarshal(crd, &definition)
	versions := map[string]*Schema{}
	for _, version := range definition.Spec.Versions {
		if root := version.Schema.Root.schema(); root != nil && root.properties != nil {
			root.properties["metadata"] = metadata
			root.properties["status"] = nil // the API server drops it from a manifest
			versions[version.Name] = root
		}
	}
	return versions
}

func (o *openAPI) schema() *Schema {
	if o == nil {
		return nil
	}
	s := &Schema{typeName: o.Type, elements: o.Additional.schema()}
	if o.IntOrString {
		s.typeName = intOrString
	}
	if o.Items != nil {
		s.elements = o.Items.schema()
	}
	if o.Properties != nil {
		s.properties = make(map[string]*Schema, len(o.Properties))
		for name, property := range o.Properties {
			s.properties[name] = property.schema()
		}
	}
	return s
}
