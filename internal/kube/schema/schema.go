package schema

import (
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/syncmend/syncmend/internal/kube"
)

// The types, by their names in OpenAPI, and the unions that Kubernetes adds.
const (
	stringType   = "string"
	integerType  = "integer"
	numberType   = "number"
	booleanType  = "boolean"
	arrayType    = "array"
	objectType   = "object"
	intOrString  = "int-or-string"
	quantityType = "quantity"
)

// Quantity is the Want of a value that the API server can't read as an amount of a resource.
const Quantity = "a quantity, such as 500m or 2Gi"

// Schema is the type of one value. A nil Schema allows anything.
type Schema struct {
	typeName   string
	properties map[string]*Schema
	// elements is the type of a list's items, or of the values of a map whose keys are free.
	elements *Schema
}

// Mismatch is a value of the wrong type. It doesn't hold the value, which may be a secret.
type Mismatch struct {
	Path kube.Path
	// Want and Got are phrases such as "a string".
	Want, Got string
}

// NeedsQuotes reports whether the value is a number or a boolean where a string is due.
func (m Mismatch) NeedsQuotes() bool {
	return m.Want == "a string" && (m.Got == "a number" || m.Got == "a boolean")
}

// NotAString is the mismatch of a value that stands where a string is due.
func NotAString(path kube.Path, value any) Mismatch {
	return Mismatch{Path: path, Want: "a string", Got: phraseOf(value)}
}

// Check lists the values of a manifest that have the wrong type, sorted by path. A null is never one.
func (s *Schema) Check(manifest kube.Fields) []Mismatch {
	w := walk{path: make(kube.Path, 0, 16)}
	w.check(s, map[string]any(manifest))
	slices.SortFunc(w.mismatches, func(a, b Mismatch) int { return strings.Compare(a.Path.String(), b.Path.String()) })
	return w.mismatches
}

// UnknownFields lists, sorted, the fields of a manifest that the schema doesn't have.
func (s *Schema) UnknownFields(manifest kube.Fields) []string {
	w := walk{listsUnknown: true}
	w.check(s, map[string]any(manifest))
	slices.Sort(w.unknown)
	return w.unknown
}

type walk struct {
	path         kube.Path
	mismatches   []Mismatch
	listsUnknown bool
	unknown      []string
}

func (w *walk) check(s *Schema, value any) {
	if s == nil || value == nil {
		return
	}
	if !s.allows(value) {
		w.mismatches = append(w.mismatches, Mismatch{Path: slices.Clone(w.path), Want: s.phrase(), Got: phraseOf(value)})
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			w.descend(i, s.elements, item)
		}
	case map[string]any:
		for key, inner := range value {
			property, isKnown := s.properties[key]
			if !isKnown {
				property = s.elements
			}
			if w.listsUnknown && !isKnown && s.properties != nil {
				w.unknown = append(w.unknown, w.path.With(key).String())
			}
			// Most values are plain strings, and stepping into one would cost an allocation.
			if _, isString := inner.(string); property != nil && (!isString || property.typeName != stringType) {
				w.descend(key, property, inner)
			}
		}
	}
}

func (w *walk) descend(step any, s *Schema, value any) {
	w.path = append(w.path, step)
	w.check(s, value)
	w.path = w.path[:len(w.path)-1]
}

func (s *Schema) allows(value any) bool {
	var fitting []string
	switch value := value.(type) {
	case string:
		if s.typeName == quantityType {
			_, err := resource.ParseQuantity(strings.TrimSpace(value))
			return err == nil
		}
		fitting = []string{stringType, intOrString}
	case bool:
		fitting = []string{booleanType}
	case []any:
		fitting = []string{arrayType}
	case map[string]any:
		fitting = []string{objectType}
	case float64:
		fitting = []string{numberType, quantityType, integerType, intOrString}
		if value != math.Trunc(value) {
			fitting = fitting[:2]
		}
	case int, int64:
		fitting = []string{numberType, quantityType, integerType, intOrString}
	default:
		return true
	}
	return s.typeName == "" || slices.Contains(fitting, s.typeName)
}

func (s *Schema) phrase() string {
	switch s.typeName {
	case integerType:
		return "a whole number"
	case arrayType:
		return "a list"
	case objectType:
		return "a map"
	case quantityType:
		return Quantity
	case intOrString:
		return "a whole number or a string"
	}
	return "a " + s.typeName
}

func phraseOf(value any) string {
	switch value.(type) {
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	}
	return "a number"
}
