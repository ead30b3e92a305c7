package argo

import (
	"fmt"
	"strconv"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
)

// FieldError is a field that has the wrong type. It doesn't hold the value, which may be a secret.
type FieldError struct {
	Path      kube.Path
	Want, Got string
}

func (e FieldError) Error() string {
	return fmt.Sprintf("%s must be %s, and is %s", e.Path, e.Want, e.Got)
}

// field is one value of a manifest that is being decoded. Its getters return the zero value if it is absent or null.
// They do so too if it has the wrong type, and then record an error.
type field struct {
	value  any
	path   kube.Path
	errors *[]FieldError
}

func (f field) isSet() bool { return f.value != nil }

func (f field) wrongType(want string) {
	if !f.isSet() {
		return
	}
	// Each key that is read from a field that is no map gets here.
	for _, known := range *f.errors {
		if len(known.Path) == len(f.path) && known.Path.IsUnder(f.path) {
			return
		}
	}
	*f.errors = append(*f.errors, FieldError{Path: f.path, Want: want, Got: typeName(f.value)})
}

func typeName(value any) string {
	switch value.(type) {
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case []any:
		return "a list"
	case map[string]any, kube.Fields:
		return "a map"
	case time.Time:
		return "a time"
	}
	return "a number"
}

func (f field) object() kube.Fields {
	object := kube.AsFields(f.value)
	if object == nil {
		f.wrongType("a map")
	}
	return object
}

func (f field) key(name string) field {
	value := f.object()[name]
	if value == nil {
		return field{errors: f.errors}
	}
	return field{value: value, path: f.path.With(name), errors: f.errors}
}

func (f field) items() []field {
	values, isList := f.value.([]any)
	if !isList {
		f.wrongType("a list")
	}
	items := make([]field, len(values))
	for i, value := range values {
		items[i] = field{value: value, path: f.path.With(i), errors: f.errors}
	}
	return items
}

// decodeList decodes the maps in a list.
func decodeList[T any](list field, decode func(field) T) []T {
	var decoded []T
	for _, item := range list.items() {
		if item.object() != nil {
			decoded = append(decoded, decode(item))
		}
	}
	return decoded
}

func (f field) text() string {
	text, isString := f.value.(string)
	if !isString {
		f.wrongType("a string")
	}
	return text
}

// texts returns the strings in a list, without the empty ones.
func (f field) texts() []string {
	var texts []string
	for _, item := range f.items() {
		if text := item.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (f field) booleanOr(otherwise bool) bool {
	value, isBoolean := f.value.(bool)
	if !isBoolean {
		f.wrongType("a boolean")
		return otherwise
	}
	return value
}

func (f field) boolean() bool { return f.booleanOr(false) }

// number reads a number, quoted or not.
func (f field) number() (int, bool) {
	switch value := f.value.(type) {
	case float64:
		return int(value), true
	case int64:
		return int(value), true
	case int:
		return value, true
	case string:
		number, err := strconv.Atoi(value)
		return number, err == nil
	}
	return 0, false
}

func (f field) numberOr(otherwise int) int {
	number, isNumber := f.number()
	if !isNumber {
		f.wrongType("a number")
		return otherwise
	}
	return number
}

// durationOr reads a bare number as seconds, as Argo CD does.
func (f field) durationOr(otherwise time.Duration) time.Duration {
	if seconds, isNumber := f.number(); isNumber {
		return time.Duration(seconds) * time.Second
	}
	text, isString := f.value.(string)
	if isString && text == "" {
		return otherwise
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		f.wrongType("a duration such as 30s")
		return otherwise
	}
	return duration
}

func (f field) timestamp() time.Time {
	// A YAML decoder has already parsed a time that wasn't quoted.
	if parsed, isTime := f.value.(time.Time); isTime {
		return parsed
	}
	text, _ := f.value.(string)
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		f.wrongType("an RFC 3339 time")
	}
	return parsed
}
