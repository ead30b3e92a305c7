package drift

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	strictjson "sigs.k8s.io/json"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/text"
)

// maxShown is the most characters of a value in a sentence, and maxKept the most bytes of one in a finding.
const (
	maxShown = 60
	maxKept  = 1000
)

func bounded(value any) any {
	if len(encode(value)) > maxKept {
		return Brief(value)
	}
	return value
}

// Brief writes a value as short JSON. It is "" for nil.
func Brief(value any) string {
	if value == nil {
		return ""
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return text.Shorten(strings.TrimSpace(out.String()), maxShown)
}

func isEmptyCollection(value any) bool {
	items, isList := value.([]any)
	fields := kube.AsFields(value)
	return (isList && len(items) == 0) || (fields != nil && len(fields) == 0)
}

// isZero reports whether a value is one that Go leaves out when it writes an object.
func isZero(value any) bool {
	if fields := kube.AsFields(value); fields != nil {
		return !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(inner any) bool { return !isZero(inner) })
	}
	return isEmptyCollection(value) || value == false || value == "" || value == 0.0
}

// isUnknownToItsType reports whether the Go type of a built-in object lacks a field.
func isUnknownToItsType(object kube.Fields, path kube.Path) bool {
	typed, err := builtInTypes().New(kindOf(object))
	if err != nil {
		return false
	}
	unknown, _ := strictjson.UnmarshalStrict(encode(object), typed, strictjson.DisallowUnknownFields)
	return slices.ContainsFunc(unknown, func(err error) bool {
		field, hasPath := err.(strictjson.FieldError) //nolint:errorlint // the library returns them unwrapped
		return hasPath && field.FieldPath() == path.String()
	})
}

// isOmittedByItsType reports whether the Go type of a built-in object leaves a field out, as omitempty does with a zero
// value. A pointer keeps its zero value, which then means something else than no value does.
func isOmittedByItsType(object kube.Fields, path kube.Path) bool {
	typed, err := builtInTypes().New(kindOf(object))
	if err != nil || strictjson.UnmarshalCaseSensitivePreserveInts(encode(object), typed) != nil {
		return false
	}
	return decode(encode(typed)).At(path) == nil
}

// versionLike matches 1.1 and 1.10, which are equal as quantities. No quantity is stored with a decimal point.
var versionLike = regexp.MustCompile(`^\d+\.\d+$`)

// meanTheSame reports whether two values are spellings of one: a duration, a quantity, a time, a word in another
// case, or a list in another order.
func meanTheSame(git, live any) bool {
	if items, isList := git.([]any); isList {
		liveItems, _ := live.([]any)
		return isReordered(items, liveItems)
	}
	a, b := scalarText(git), scalarText(live)
	if a == "" || b == "" {
		return false
	}
	isSameWord := strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
	if versionLike.MatchString(a) && versionLike.MatchString(b) && !isSameWord {
		return false
	}
	return isSameWord ||
		parseAlike(a, b, time.ParseDuration, func(x, y time.Duration) bool { return x == y }) ||
		parseAlike(a, b, parseQuantity, resource.Quantity.Equal) ||
		parseAlike(a, b, parseTime, time.Time.Equal)
}

func parseAlike[T any](a, b string, parse func(string) (T, error), equal func(T, T) bool) bool {
	first, firstErr := parse(a)
	second, secondErr := parse(b)
	return firstErr == nil && secondErr == nil && equal(first, second)
}

func parseTime(written string) (time.Time, error) { return time.Parse(time.RFC3339, written) }

// parseQuantity refuses a long exponent, which a comparison would spell out digit by digit.
func parseQuantity(written string) (resource.Quantity, error) {
	if at := strings.IndexAny(written, "eE"); at >= 0 && len(written)-at > len("e+10") {
		return resource.Quantity{}, resource.ErrFormatWrong
	}
	return resource.ParseQuantity(written)
}

func scalarText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}
