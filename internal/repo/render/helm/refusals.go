package helm

import (
	"fmt"
	"slices"
	"strings"

	chartutil3 "helm.sh/helm/v3/pkg/chartutil"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const maxReleaseName = 53

// addRefusals records what helm template checks before it runs a template.
func (r *run) addRefusals() {
	if problem := problemWithName(r.release.Name); problem != "" {
		r.out.Refuse(model.Location{}, "Helm refuses the release name "+r.release.Name+": "+problem, "")
	}
	if r.root.metadata.Type == "library" {
		at := model.Location{File: r.root.localFile(chartFile)}
		r.out.Refuse(at, "Helm refuses to render "+r.root.describe()+" by itself, since it is a library", "")
	}
	// What is unseen may hold the values that the schema misses.
	if len(r.breaches) == 0 || r.hasUnseenParts() {
		return
	}
	first := r.breaches[0]
	subject := "the top level"
	if len(first.path) > 0 {
		subject = strings.Join(first.path, ".")
	}
	reason := fmt.Sprintf("the values break values.schema.json of chart %s: %s %s", first.chart, subject, first.problem)
	if len(r.breaches) > 1 {
		reason += fmt.Sprintf(" (and %d more)", len(r.breaches)-1)
	}
	r.out.Refuse(r.placeOfValue(first.path), reason, "")
}

func problemWithName(name string) string {
	isFilledInLater := strings.ContainsAny(name, "${<")
	switch {
	case isFilledInLater, chartutil3.ValidateReleaseName(name) == nil:
		return ""
	case len(name) > maxReleaseName:
		return fmt.Sprintf("it has %d characters, and %d are allowed; set a shorter releaseName", len(name), maxReleaseName)
	}
	return "it may hold only lowercase letters, digits, - and ., and must start and end with a letter or a digit"
}

// placeOfValue finds the values file of the highest precedence that sets a value. It is empty for a value that the
// Application sets, or that nothing does.
func (r *run) placeOfValue(path []string) model.Location {
	isSetByParameter := slices.ContainsFunc(r.release.Parameters, func(parameter Parameter) bool {
		return parameter.Name == strings.Join(path, ".")
	})
	if isSetByParameter || len(path) == 0 {
		return model.Location{}
	}
	for _, layer := range slices.Backward(r.decodedLayers(chartPath{})) {
		if setsValue(layer.values, path) {
			return model.Location{File: layer.file}
		}
	}
	return model.Location{}
}

// setsValue takes a list for all that is in it, since a later layer replaces a list whole.
func setsValue(values kube.Fields, path []string) bool {
	value, isSet := values[path[0]]
	if _, isList := value.([]any); isList || !isSet || len(path) == 1 {
		return isSet
	}
	return setsValue(kube.AsFields(value), path[1:])
}
