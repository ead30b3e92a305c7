package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// breach is a value that a chart's values.schema.json doesn't allow.
type breach struct {
	chart string
	// path starts at the values of the release, so it begins with a subchart's name.
	path []string
	// problem never quotes the value, which may be a secret.
	problem string
}

// schemaOf reads a chart of either Helm library.
type schemaOf[Chart any] func(Chart) (name string, schema []byte, subcharts []Chart)

// breachesIn follows ValidateAgainstSchema in Helm 3.22's pkg/chartutil/jsonschema.go. Helm's own check can't be used,
// since it follows a $ref to any URL or file.
func breachesIn[Chart any](chart Chart, read schemaOf[Chart], values map[string]any, at []string) []breach {
	name, schema, subcharts := read(chart)
	var breaches []breach
	for _, failure := range validate(schema, values) {
		path, problem := describeFailure(failure)
		breaches = append(breaches, breach{chart: name, path: slices.Concat(at, path), problem: problem})
	}
	for _, subchart := range subcharts {
		name, _, _ := read(subchart)
		if inner, isMap := values[name].(map[string]any); isMap {
			breaches = append(breaches, breachesIn(subchart, read, inner, append(slices.Clip(at), name))...)
		}
	}
	slices.SortFunc(breaches, func(a, b breach) int {
		return cmp.Or(slices.Compare(a.path, b.path), strings.Compare(a.problem, b.problem))
	})
	return breaches
}

// validate finds nothing with a schema that doesn't compile from its own text alone.
func validate(schema []byte, values map[string]any) []*jsonschema.ValidationError {
	const url = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default one reads files
	if compiler.AddResource(url, document) != nil {
		return nil
	}
	compiled, err := compiler.Compile(url)
	if err != nil {
		return nil
	}
	if failure, hasFailed := errors.AsType[*jsonschema.ValidationError](compiled.Validate(values)); hasFailed {
		return causesOf(failure)
	}
	return nil
}

// causesOf stops at a choice, since no one of its branches is the cause.
func causesOf(failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var causes []*jsonschema.ValidationError
		for _, cause := range failure.Causes {
			causes = append(causes, causesOf(cause)...)
		}
		return causes
	}
	return []*jsonschema.ValidationError{failure}
}

func describeFailure(failure *jsonschema.ValidationError) (path []string, problem string) {
	path = slices.Clip(failure.InstanceLocation)
	switch failed := failure.ErrorKind.(type) {
	case *kind.Type:
		return path, "is of type " + failed.Got + ", and must be of type " + strings.Join(failed.Want, " or ")
	case *kind.Required:
		return append(path, failed.Missing[0]), "is required"
	case *kind.AdditionalProperties:
		return append(path, slices.Min(failed.Properties)), "is not a known key"
	case *kind.Enum:
		return path, fmt.Sprintf("must be one of %v", failed.Want)
	}
	if keywords := failure.ErrorKind.KeywordPath(); len(keywords) > 0 {
		return path, "doesn't meet the keyword " + keywords[0]
	}
	return path, "is not allowed"
}
