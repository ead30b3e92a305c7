package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// reference is a value that a template reads: .Values.a.b, or .a.b from an entry that isn't known.
type reference struct {
	keys     []string
	absolute bool
}

// templateRefs is what a template's text tells of where a field comes from.
type templateRefs struct {
	// names are those by which an entry for the object may go.
	names []string
	// exact are read by the field's own value, near by the lines around it, and scopes by the with and := of the file.
	exact, near, scopes []reference
	// variables are the values behind the variables that the lines around the field read.
	variables []reference
	// printed are the values that are printed whole under a key on the field's path, whatever they are called.
	printed []printedValue
}

type printedValue struct {
	reference
	// rest leads on from that key to the field.
	rest splice.Path
}

var (
	actionText    = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	referenceText = regexp.MustCompile(`(?:\.\w+)+|"\w+"|^\{\{\s*[\w.]+\s*\}\}$`)
	scopeText     = regexp.MustCompile(`(?:with|(\$\w+)\s*:=)\s+\(?\$?(\.Values(?:\.\w+)+)`)
	printedText   = regexp.MustCompile(`\b(\w+):\s*\{\{-?\s*` +
		`(?:toYaml\s+\$?(\.Values(?:\.\w+)+)|\$?(\.Values(?:\.\w+)+)\s*\|\s*toYaml)`)
	includeText = regexp.MustCompile(`(?:include|template)\s+("[^"]+")`)
)

func referencesIn(text string) []reference {
	var references []reference
	for _, action := range actionText.FindAllString(text, -1) {
		for _, match := range referenceText.FindAllString(action, -1) {
			keys := strings.Split(strings.Trim(match, `."{} `), ".")
			if keys[0] == "Values" && len(keys) > 1 {
				references = append(references, reference{keys[1:], true})
			} else if !slices.Contains([]string{"Values", "Release", "Chart", "Capabilities", "Files", "end", "else"}, keys[0]) {
				references = append(references, reference{keys: keys})
			}
		}
	}
	return references
}

func (f *finder) templateRefsOf(s subject, texts []editable, want field) templateRefs {
	var refs templateRefs
	for _, link := range append([]subject{f.goal.subject}, f.goal.subject.creators()...) {
		if refs.names = append(refs.names, link.obj.Name); link.obj == s.obj {
			break
		}
	}
	around := ""
	for _, text := range texts[:min(len(texts), 1)] {
		for _, node := range text.root.All(want.path...) {
			refs.exact = append(refs.exact, referencesIn(node.Source())...)
		}
		for _, section := range text.root.All(want.path[0]) {
			around += section.Source() + f.included(s.obj, section.Source())
		}
	}
	refs.near = referencesIn(around)
	for _, match := range printedText.FindAllStringSubmatch(around, -1) {
		if at := slices.Index(want.path, any(match[1])); at >= 0 {
			value := referencesIn("{{ (" + match[2] + match[3] + ") }}")[0]
			refs.printed = append(refs.printed, printedValue{value, want.path[at+1:]})
		}
	}
	if data, err := f.tree.ReadFile(s.obj.Origin.File); err == nil && s.obj.Origin.Kind == model.FromTemplate {
		for _, match := range scopeText.FindAllSubmatch(data, -1) {
			value := referencesIn("{{ (" + string(match[2]) + ") }}")
			refs.scopes = append(refs.scopes, value...)
			if len(match[1]) > 0 && strings.Contains(around, string(match[1])) {
				refs.variables = append(refs.variables, value...)
			}
		}
	}
	return refs
}

// included returns the bodies of the chart's named templates that a text includes.
func (f *finder) included(obj *model.Object, text string) string {
	var bodies strings.Builder
	for _, file := range f.helperFiles(obj) {
		data, _ := f.tree.ReadFile(file)
		for _, match := range includeText.FindAllStringSubmatch(text, -1) {
			if _, body, found := strings.Cut(string(data), "define "+match[1]); found {
				body, _, _ = strings.Cut(body, "define \"")
				bodies.WriteString(body)
			}
		}
	}
	return bodies.String()
}

// keyword is the last word of a key, in lower case: wave for argocd.argoproj.io/sync-wave.
func keyword(key string) string { return strings.ToLower(key[strings.LastIndexAny(key, "-/._")+1:]) }

// suggests reports whether a value of this name could well be the field's source.
func (refs templateRefs) suggests(name string, want field) bool {
	hasKeyword := strings.Contains(strings.ToLower(name), keyword(want.lastKey()))
	return hasKeyword || reads(refs.exact, name[strings.LastIndex(name, ".")+1:])
}

func reads(references []reference, key string) bool {
	return slices.ContainsFunc(references, func(r reference) bool { return r.keys[len(r.keys)-1] == key })
}

// score rates a value that equals a field as its source. It is 0 or less if nothing speaks for it.
func (refs templateRefs) score(node splice.Node, parents []splice.Node, want field) int {
	score := 0
	if refs.suggests(node.Key(), want) || len(want.outline) > 0 {
		score += 3
	}
	if reads(refs.exact, node.Key()) || reads(refs.near, node.Key()) {
		score += 2
	}
	if slices.ContainsFunc(refs.exact, func(r reference) bool { return endsWith(node.Path, r.keys) }) {
		score += 3
	}
	named := 0
	for _, parent := range parents {
		named = max(named, refs.nameMatch(parent))
	}
	return score + 2*named
}

func endsWith(path splice.Path, keys []string) bool {
	return len(path) >= len(keys) && slices.Equal(path[len(path)-len(keys):], pathOf(keys))
}

// nameMatch is 2 for a map that goes by the object's name, 1 for one that goes by a part of it, else 0.
func (refs templateRefs) nameMatch(entry splice.Node) int {
	if !entry.IsMap() && (entry.IsList() || entry.Text() != "") {
		return 0
	}
	best := 0
	for _, own := range []string{entry.Key(), entry.Get("name").Text(), entry.Get("metadata", "name").Text()} {
		for _, name := range refs.names {
			if own == name {
				return 2
			}
			if own != "" && strings.Contains("-"+name+"-", "-"+strings.ToLower(own)+"-") {
				best = 1
			}
		}
	}
	return best
}

// passedOn turns the references that may pass a field on into the fields to write, from where each reference starts.
func (refs templateRefs) passedOn(want field) (absolute, relative []field) {
	add := func(r reference, guess field) {
		list := &relative
		if r.absolute {
			list = &absolute
		}
		if !slices.ContainsFunc(*list, func(other field) bool { return slices.Equal(other.path, guess.path) }) {
			*list = append(*list, guess)
		}
	}
	for _, value := range refs.printed {
		add(value.reference, want.at(pathOf(value.keys).With(value.rest...)))
	}
	for _, r := range slices.Concat(refs.exact, refs.near, refs.variables) {
		for length := len(r.keys); length > 0; length-- {
			if guess, ok := aligned(r.keys[:length], want); ok && isEitherPrefix(guess.path, pathOf(r.keys)) {
				add(r, guess)
				break
			}
		}
	}
	if want.verb == splice.Set && want.value.Text() != "" && len(refs.exact) == 1 {
		add(refs.exact[0], want.at(pathOf(refs.exact[0].keys)))
	}
	return absolute, relative
}

// isEitherPrefix reports whether one path is the start of the other.
func isEitherPrefix(a, b splice.Path) bool {
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}

// aligned matches the name of a value with a key on the field's path: what follows that key goes under the value.
func aligned(keys []string, want field) (field, bool) {
	name := strings.ToLower(keys[len(keys)-1])
	if want.value != nil {
		// A chart may offer a sync option as a switch of the same name.
		option, isOn := strings.CutSuffix(want.value.Text(), "=true")
		if isOn && strings.HasSuffix(name, strings.ToLower(option)) {
			return field{path: pathOf(keys), value: splice.Bool(true)}, true
		}
	}
	for i, step := range slices.Backward(want.path) {
		key, isKey := step.(string)
		lacksLastWord := strings.EqualFold(name+"Name", key) // as storageClass does
		if isKey && (lacksLastWord || strings.HasSuffix(name, keyword(strings.TrimSuffix(key, "Object")))) {
			rest := slices.DeleteFunc(slices.Clone(want.path[i+1:]), func(step any) bool { return step == splice.Inside{} })
			return want.at(pathOf(keys).With(rest...)), true
		}
	}
	return field{}, false
}
