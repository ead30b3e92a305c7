package appset

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// UnknownPrefix starts each value that stands in for one that only a running Argo CD has.
const UnknownPrefix = "unknown-"

var (
	tagName = regexp.MustCompile(`^[A-Za-z_][\w./\[\]-]*$`)
	action  = regexp.MustCompile(`(?s)\{\{-?\s*(.*?)\s*-?\}\}`)
	// reference finds .a.b, and index .a "b" "c".
	reference = regexp.MustCompile(`(index\s+|^|[\s(|])\$?((?:\.[A-Za-z_]\w*)+|\.)((?:\s+"[^"]*")*)`)
	quoted    = regexp.MustCompile(`"([^"]*)"`)
	// optional finds an action that provides for a parameter's absence.
	optional = regexp.MustCompile(`^(if|else if|with)\b|(^|[\s(|])(default|coalesce|or|empty)\s`)
	hasWord  = regexp.MustCompile(`[a-z0-9]`)
)

// mayHave reports whether the real row could have a parameter that this one lacks.
func (r row) mayHave(keys []string) bool {
	isLabelOrAnnotation := len(keys) == 3 && keys[0] == "metadata"
	ofGuessedCluster := r.Guess != notGuessed && isLabelOrAnnotation
	return r.Live != "" || ofGuessedCluster
}

// unknown returns the stand-in for a parameter. It is a valid name, so that it survives templates and YAML.
func (t *templater) unknown(keys []string) string {
	value := UnknownPrefix + strings.ReplaceAll(normalize(path.Base(keys[len(keys)-1])), ".", "-")
	t.unknowns[value] = true
	return value
}

// withUnknowns adds a value for each parameter that a Go template reads and that only a running Argo CD has.
func (t *templater) withUnknowns(text string, r row) kube.Fields {
	params := r.Params
	if !r.open() {
		return params
	}
	for _, found := range action.FindAllStringSubmatch(text, -1) {
		for _, keys := range references(found[1]) {
			existing := params.Get(keys...)
			isSet := existing != nil && existing != ""
			if isSet || !r.mayHave(keys) {
				continue
			}
			var value any
			switch {
			case strings.HasPrefix(found[1], "range"):
				value = []any{}
			case optional.MatchString(found[1]):
				value = ""
			default:
				value = t.unknown(keys)
			}
			params = withValue(params, keys, value)
		}
	}
	return params
}

// withValue copies params with one more value, unless something other than a map is in its way.
func withValue(params kube.Fields, keys []string, value any) map[string]any {
	out := merged(params, nil)
	switch next := params[keys[0]]; {
	case len(keys) == 1:
		out[keys[0]] = value
	case next == nil || next == "" || kube.AsFields(next) != nil:
		out[keys[0]] = withValue(kube.AsFields(next), keys[1:], value)
	}
	return out
}

func references(pipeline string) [][]string {
	var all [][]string
	for _, found := range reference.FindAllStringSubmatch(pipeline, -1) {
		keys := strings.FieldsFunc(found[2], func(c rune) bool { return c == '.' })
		if strings.HasPrefix(found[1], "index") {
			for _, key := range quoted.FindAllStringSubmatch(found[3], -1) {
				keys = append(keys, key[1])
			}
		}
		if len(keys) > 0 {
			all = append(all, keys)
		}
	}
	return all
}

// unknowns are the stand-in values of one expansion.
type unknowns struct {
	values []string
	any    *regexp.Regexp
}

func newUnknowns(values []string) unknowns {
	if len(values) == 0 {
		return unknowns{}
	}
	longestFirst := make([]string, len(values))
	for i, value := range values {
		longestFirst[i] = regexp.QuoteMeta(value)
	}
	slices.SortFunc(longestFirst, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return unknowns{values, regexp.MustCompile(strings.Join(longestFirst, "|"))}
}

func (u unknowns) is(text string) bool { return slices.Contains(u.values, text) }

func (u unknowns) in(text string) bool {
	return u.any != nil && strings.Contains(text, UnknownPrefix) && u.any.MatchString(text)
}

// split returns the stand-ins in text, and the texts around them, of which there is one more.
func (u unknowns) split(text string) (values, around []string) {
	if !u.in(text) {
		return nil, []string{text}
	}
	return u.any.FindAllString(text, -1), u.any.Split(text, -1)
}

// withoutPrefix drops an unknown base path, which is most often empty.
func (u unknowns) withoutPrefix(pattern string) string {
	if values, around := u.split(pattern); len(values) > 0 && around[0] == "" {
		return strings.TrimPrefix(pattern[len(values[0]):], "/")
	}
	return pattern
}

// pattern is a glob for a draft's real names, or "" if its name is certain or if any name would match.
func (e *expansion) pattern(d draft) string {
	_, around := e.unknowns.split(d.name())
	glob := strings.Join(around, "*")
	if at := strings.LastIndex(glob, argo.InCluster); d.Guess == localOnly && at >= 0 {
		glob = glob[:at] + "*" + glob[at+len(argo.InCluster):]
	}
	if glob == d.name() || !hasWord.MatchString(glob) {
		return ""
	}
	return glob
}

func (e *expansion) sourceIsUnknown(app kube.Fields) bool {
	return slices.ContainsFunc(sourcesOf(app), func(s kube.Fields) bool {
		return e.unknowns.in(s.String("repoURL") + s.String("path") + s.String("chart") + s.String("targetRevision"))
	})
}
