package rules

import (
	"maps"
	"regexp"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/kube/schema"
	"github.com/syncmend/syncmend/internal/model"
)

var (
	// listStep matches [0] and [name="web"]. Every item of a list has the same type.
	listStep = regexp.MustCompile(`\[[^\[\] :]*\]`)
	// wantsString matches the complaint of a CRD's validation, and that of server-side apply.
	wantsString = regexp.MustCompile(`([^\s\[]+) in body must be of type string|[\s:]\.(\S+): expected string, got`)
)

// faultsShownBy is for a custom resource whose CRD isn't in the repo. The error then names the fields.
func (c typeChecker) faultsShownBy(app *model.App, symptom model.Symptom) []*model.Fault {
	var fields []string
	for _, match := range wantsString.FindAllStringSubmatch(" "+listStep.ReplaceAllString(symptom.Text, ""), -1) {
		fields = append(fields, match[1]+match[2])
	}
	var faults []*model.Fault
	for node := range c.manifestsOf(app) {
		if len(fields) == 0 || symptom.Subject.Kind == "" || !symptom.IsAbout(node.Ref) {
			continue
		}
		if mismatches := nonStringsAt(map[string]any(node.Object.Body), nil, fields); len(mismatches) > 0 {
			faults = append(faults, c.faultsFor(node, mismatches)...)
		}
	}
	return faults
}

// nonStringsAt lists the numbers and booleans whose paths, without the steps into lists, are among the fields.
func nonStringsAt(value any, at kube.Path, fields []string) []schema.Mismatch {
	var found []schema.Mismatch
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, nonStringsAt(value[key], at.With(key), fields)...)
		}
	case []any:
		for i, item := range value {
			found = append(found, nonStringsAt(item, at.With(i), fields)...)
		}
	case string, nil:
	default:
		if slices.Contains(fields, listStep.ReplaceAllString(at.String(), "")) {
			found = append(found, schema.NotAString(at, value))
		}
	}
	return found
}
