package facts

import "strings"

// ParseSetting reads a hint of the form a.b[].c or a.b=value. The value is nil if there is none.
func ParseSetting(text string) (path []string, value any) {
	dotted, literal, hasValue := strings.Cut(text, "=")
	path = strings.Split(strings.ReplaceAll(dotted, ListSuffix, "."+ListSuffix), ".")
	switch {
	case !hasValue:
		return path, nil
	case literal == "true", literal == "false":
		return path, literal == "true"
	}
	return path, literal
}
