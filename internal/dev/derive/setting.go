package derive

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// probePrefix starts the annotation by which a value that holds annotations is traced.
const probePrefix = "probe.invalid/"

// setting is one value to try at one path of a chart's values.
type setting struct {
	path []string
	// is is the value to try. Without it, the value is the marker, or an annotation named after it.
	is        any
	marker    string
	annotates bool
	// initial is the chart's default for a text.
	initial string
}

func (s setting) dotted() string { return strings.Join(s.path, ".") }

func (s setting) values() kube.Fields {
	switch {
	case s.annotates:
		return nest(s.path, map[string]any{probePrefix + s.marker: "x"})
	case s.is == nil:
		return nest(s.path, s.marker)
	}
	return nest(s.path, s.is)
}

func (s setting) rule() facts.Rule { return facts.Rule{Path: s.path, Is: s.is, Default: s.initial} }

// isGate reports whether the setting turns a whole section of the values on or off.
func (s setting) isGate() bool {
	_, isBool := s.is.(bool)
	gateKeys := []string{"enabled", "enable", "create", "install"}
	return isBool && len(s.path) > 1 && slices.Contains(gateKeys, s.path[len(s.path)-1])
}

// nest returns the values that hold one value at a path.
func nest(path []string, value any) kube.Fields {
	for i, key := range slices.Backward(path) {
		switch key {
		case facts.ListSuffix:
			// Templates take it for granted that a variable or a volume has a name.
			if item := kube.AsFields(value); item != nil && item["name"] == nil && len(path) > i+2 {
				item["name"] = "probe"
			}
			value = []any{value}
		case "*":
			value = map[string]any{"probe": value}
		default:
			value = map[string]any{key: value}
		}
	}
	return kube.AsFields(value)
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

var (
	mention     = regexp.MustCompile(`\.Values((?:\.\w+)+)`)
	condition   = regexp.MustCompile(`\b(?:if|and|or|not)\s+\(?\$?\.Values((?:\.\w+)+)`)
	comparison  = regexp.MustCompile(`\b(?:eq|ne)\s+\$?\.Values((?:\.\w+)+)\s+"([\w-]+)"`)
	annotations = regexp.MustCompile(`(?i)annotations$`)
	// podsOnly matches the annotations of what no skeleton has.
	podsOnly = regexp.MustCompile(`(?i)pod\.?annotations$|ingress|pdb|disruption|networkpolicy|persistence|autoscaling`)
	// naming matches the path of a text that may name something that an object needs, or decide how a webhook fails.
	naming = regexp.MustCompile(`(?i)(secrets?|configmap|envvarscm|claim|account|issuer(ref)?)(\.?(name|ref))?$|` +
		`existing\w*$|` +
		`(namespace|failurepolicy|fullnameoverride|namespaceoverride|(^|\.)issuerref\.kind)$`)
	replicas = regexp.MustCompile(`(?i)replica(s|count)$`)
	// irrelevant matches the sections of values that no skeleton shows.
	irrelevant = regexp.MustCompile(`(?i)securitycontext|probe\.|\.resources\.|affinity|pullsecret|` +
		`imagenamespace|(^|\.)image\.`)
	// ownOfSubchart matches what is tried of a subchart's values even if its parent doesn't list them.
	ownOfSubchart = regexp.MustCompile(`(?i)^((\w+\.)?enabled|\w+override|.*crd.*|.*existingsecret|.*monitor\.enabled)$`)
)

// listShapes returns the ways in which an item of a list of variables or volumes names what it needs.
func listShapes(key string) []string {
	switch key = strings.ToLower(key); {
	case strings.HasSuffix(key, "envfrom"):
		return []string{"[].secretRef.name", "[].configMapRef.name"}
	case strings.HasSuffix(key, "env"), strings.HasSuffix(key, "envs"), strings.HasSuffix(key, "envvars"):
		return []string{"[].valueFrom.secretKeyRef.name"}
	case strings.HasSuffix(key, "volumes"):
		return []string{"[].secret.secretName", "[].configMap.name"}
	}
	return nil
}

// findSettings lists the settings worth trying, from the defaults and from what the templates mention.
func findSettings(scopes []scope, hints facts.Hints, names []facts.Name) []setting {
	defaults := kube.Fields{}
	for _, s := range slices.Backward(scopes) {
		defaults = overlay(defaults, nest(s.path, s.chart.Values))
	}
	defaults = overlay(defaults, hints.Values)

	var settings []setting
	for _, s := range scopes {
		settings = append(settings, s.settings(defaults, scopes[0].chart.Values)...)
	}
	for _, probe := range slices.Concat(hints.Probes, hints.Switches) {
		path, value := facts.ParseSetting(probe)
		settings = append(settings, setting{path: path, is: value, initial: defaults.String(path...)})
	}
	settings = slices.DeleteFunc(settings, func(s setting) bool {
		return slices.ContainsFunc(names, func(n facts.Name) bool {
			return slices.Equal(s.path, extend(n.Path, "fullnameOverride"))
		})
	})
	key := func(s setting) string { return fmt.Sprint(s.dotted(), " ", s.is) }
	slices.SortStableFunc(settings, func(a, b setting) int { return strings.Compare(key(a), key(b)) })
	settings = slices.CompactFunc(settings, func(a, b setting) bool { return key(a) == key(b) })
	for i := range settings {
		settings[i].marker = fmt.Sprintf("qzv%dq", i)
	}
	return settings
}

// overlay merges values, and unlike a merge patch keeps a null, which shows that the key exists.
func overlay(under, over kube.Fields) kube.Fields {
	out := kube.Fields{}
	maps.Copy(out, under)
	for key, value := range over {
		if nested := kube.AsFields(value); nested != nil {
			value = overlay(under.Map(key), nested)
		}
		out[key] = value
	}
	return out
}

func (s scope) settings(defaults, rootValues kube.Fields) []setting {
	var text strings.Builder
	for _, file := range s.chart.Templates {
		text.Write(file.Data)
	}
	pathOf := func(dotted string) []string { return extend(s.path, strings.Split(dotted[1:], ".")...) }
	tested := map[string]bool{}
	for _, groups := range condition.FindAllStringSubmatch(text.String(), -1) {
		tested[strings.Join(pathOf(groups[1]), ".")] = true
	}
	own := overlay(s.chart.Values, rootValues.Map(s.path...))
	paths := leaves(own, s.path)
	for _, groups := range mention.FindAllStringSubmatch(text.String(), -1) {
		if path := pathOf(groups[1]); isVacant(defaults, path) {
			paths = append(paths, path)
		}
	}

	var settings []setting
	for _, path := range paths {
		isSection := slices.ContainsFunc(paths, func(other []string) bool {
			return len(other) > len(path) && hasPrefix(other, path)
		})
		listed := len(s.path) == 0 || ownOfSubchart.MatchString(strings.Join(path[len(s.path):], "."))
		if listed && (!isSection || annotations.MatchString(path[len(path)-1])) {
			settings = append(settings, settingsAt(path, defaults.Get(path...), tested[strings.Join(path, ".")])...)
		}
	}
	for _, groups := range comparison.FindAllStringSubmatch(text.String(), -1) {
		settings = append(settings, choicesAt(pathOf(groups[1]), defaults, groups[2])...)
	}
	return settings
}

// leaves returns the paths to the values that aren't sections. A map of annotations counts as one value.
func leaves(values kube.Fields, prefix []string) [][]string {
	var paths [][]string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if section := values.Map(key); len(section) > 0 && !annotations.MatchString(key) {
			paths = append(paths, leaves(section, extend(prefix, key))...)
		} else {
			paths = append(paths, extend(prefix, key))
		}
	}
	return paths
}

// isVacant reports whether a path has no default and could be given one.
func isVacant(defaults kube.Fields, path []string) bool {
	for end := range path {
		value := defaults.Get(path[:end+1]...)
		isSectionAbove := end < len(path)-1 && kube.AsFields(value) != nil
		if value != nil && !isSectionAbove {
			return false
		}
	}
	return true
}

// settingsAt returns what to try for one value. It is tested if some template has it in a condition.
func settingsAt(path []string, initial any, tested bool) []setting {
	dotted, key := strings.Join(path, "."), path[len(path)-1]
	if irrelevant.MatchString(dotted) {
		return nil
	}
	switch value := initial.(type) {
	case bool:
		return []setting{{path: path, is: !value}}
	case float64:
		if value > 0 && replicas.MatchString(key) {
			return []setting{{path: path, is: 0.0}}
		}
	case string:
		// A switch whose default is a text, such as "-", inherits from another until it is set.
		if (setting{path: path, is: true}).isGate() {
			return vacantSettings(path, tested)
		}
		if naming.MatchString(dotted) {
			return []setting{{path: path, initial: value}}
		}
	case []any:
		return listSettings(path)
	case nil:
		return vacantSettings(path, tested)
	default:
		if annotations.MatchString(key) && !podsOnly.MatchString(dotted) {
			return []setting{{path: path, annotates: true}}
		}
	}
	return nil
}

// vacantSettings guesses the type of a value with no default from its name.
func vacantSettings(path []string, tested bool) []setting {
	key := path[len(path)-1]
	switch {
	case annotations.MatchString(key):
		return settingsAt(path, kube.Fields{}, false)
	case naming.MatchString(strings.Join(path, ".")):
		return []setting{{path: path}}
	case listShapes(key) != nil:
		return listSettings(path)
	case (setting{path: path, is: true}).isGate(), tested && strings.Contains(strings.ToLower(key), "crd"):
		return []setting{{path: path, is: true}, {path: path, is: false}}
	}
	return nil
}

func listSettings(path []string) []setting {
	var settings []setting
	for _, shape := range listShapes(path[len(path)-1]) {
		settings = append(settings, setting{path: extend(path, strings.Split(shape, ".")...)})
	}
	return settings
}

// choicesAt tries a text that a template compares a value with: that text, or any other if it is the default.
func choicesAt(path []string, defaults kube.Fields, choice string) []setting {
	initial, isText := defaults.Get(path...).(string)
	switch {
	case !isText && !isVacant(defaults, path), irrelevant.MatchString(strings.Join(path, ".")):
		return nil
	case choice == initial:
		return []setting{{path: path, initial: initial}}
	}
	return []setting{{path: path, is: choice}}
}
