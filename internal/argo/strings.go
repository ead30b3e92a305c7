package argo

import (
	"maps"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
)

// NonStrings lists the fields of an Application, or of an ApplicationSet's template, that hold something else where
// Argo CD's CRD wants a string. It knows those that people leave unquoted, such as a version or a Helm parameter.
func NonStrings(kind string, manifest kube.Fields) []FieldError {
	var errors []FieldError
	spec := field{value: manifest, errors: &errors}.key("spec")
	if kind == ApplicationSetKind {
		template := spec.key("template")
		template.key("metadata").key("annotations").textValues()
		template.key("metadata").key("labels").textValues()
		spec = template.key("spec")
	}
	decodeDestination(spec.key("destination"))
	spec.key("syncPolicy").key("retry").key("backoff").key("duration").text()
	spec.key("syncPolicy").key("retry").key("backoff").key("maxDuration").text()
	for _, source := range append(spec.key("sources").items(), spec.key("source")) {
		decodeSource(source)
		for _, parameter := range source.key("helm").key("parameters").items() {
			parameter.key("value").text()
		}
		for _, variable := range source.key("plugin").key("env").items() {
			variable.key("value").text()
		}
	}
	return errors
}

// textValues checks that a map holds only strings.
func (f field) textValues() {
	for _, key := range slices.Sorted(maps.Keys(f.object())) {
		f.key(key).text()
	}
}
