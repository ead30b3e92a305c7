package edit

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// A selector's label is often not written in the selector: Kustomize adds it, or a template prints a whole map.

func matchLabelsPath() splice.Path { return splice.Path{"spec", "selector", "matchLabels"} }

// unselects returns the label that a change takes out of a workload's selector, or "".
func unselects(change model.Change) string {
	isLabel := len(change.Path) == 4 && slices.Equal(splice.Path(change.Path[:3]), matchLabelsPath())
	if change.Op != model.Remove || !isLabel {
		return ""
	}
	label, _ := change.Path[3].(string)
	return label
}

// withSelectorSites adds to the usual sites those that take a label out of a selector, and leave it on the pods.
func (f *finder) withSelectorSites(s subject, label string, usual []site) []site {
	var atSource, afterwards, patches []site
	for _, k := range f.kustomizations(s) {
		if !f.mayEdit(s, k.file) {
			continue
		}
		for _, entry := range k.root.Get("labels").Children() {
			if entry.Get("includeSelectors").Text() == "true" && entry.Get("pairs", label).Exists() {
				atSource = append(atSource, f.moveLabel(k, entry.Get("pairs"), label))
			}
		}
		if k.root.Get("commonLabels", label).Exists() {
			atSource = append(atSource, f.moveLabel(k, k.root.Get("commonLabels"), label))
		}
		afterwards = append(afterwards, f.latePatch(s, k, label))
		patches = append(patches, f.newPatch(s, k, field{verb: splice.Remove, path: matchLabelsPath().With(label)})...)
	}
	if len(atSource) > 0 {
		return append(atSource, afterwards...)
	}
	// A patch is for a label in a shared base, where the selectors of the other apps must stay.
	return slices.Concat(narrowestFirst(usual), f.omitSites(s, label), patches)
}

// moveLabel has a kustomization put one of its labels on objects and pods, but in no selector.
func (f *finder) moveLabel(k kustomization, pairs splice.Node, label string) site {
	value := splice.String(pairs.Get(label).Text())
	entry := splice.Map().With("pairs", splice.Map().With(label, value)).With("includeTemplates", splice.Bool(true))
	add := splice.Op{Verb: splice.Insert, Path: k.root.Path.With("labels"), Value: entry, Index: splice.End}
	return site{f.reachOf(k.file), func(d *draft) error {
		now := d.get(k.file, splice.YAML, pairs.Path)
		ops := []splice.Op{add, {Verb: splice.Remove, Path: pairs.Path.With(label)}}
		switch holder := pairs.Path[:len(pairs.Path)-1]; {
		case !now.Get(label).Exists():
			return nil // it was moved for another workload
		case len(now.Children()) > 1:
		case pairs.Key() == "commonLabels":
			ops[1].Path = pairs.Path
		default:
			ops = []splice.Op{
				{Path: holder.With("includeSelectors"), Value: splice.Bool(false)},
				{Path: holder.With("includeTemplates"), Value: splice.Bool(true)},
			}
		}
		return errors.Join(d.splice(k.file, splice.YAML, ops[0]), d.splice(k.file, splice.YAML, ops[1]))
	}}
}

// latePatch changes one workload alone. Of a kustomization's patches, only patchesJson6902 run after its labels.
func (f *finder) latePatch(s subject, k kustomization, label string) site {
	operation, _ := operationFor(field{verb: splice.Remove, path: matchLabelsPath().With(label)})
	entry := splice.Map().With("target", targetOf(s, originalName(s.obj))).
		With("patch", splice.Block(splice.Format(splice.List(operation))))
	op := splice.Op{Verb: splice.Insert, Path: k.root.Path.With("patchesJson6902"), Value: entry, Index: splice.End}
	return site{f.reachOf(k.file), func(d *draft) error { return d.splice(k.file, splice.YAML, op) }}
}

var (
	// printsMap cuts a line such as {{- include "web.labels" . | nindent 6 }} around what yields the YAML.
	printsMap    = regexp.MustCompile(`^(.*\{\{-? *)(\S.*?)( *\| *n?indent \d+ *-?\}\}\s*)$`)
	loopsOverMap = regexp.MustCompile(`^(.*\{\{-? *range \$\w+, *\$\w+ := )(\S.*?)( *-?\}\}\s*)$`)
	encodesValue = regexp.MustCompile(`^(?:toYaml ([$.][\w.]*)|([$.][\w.]*) *\| *toYaml)$`)
	omitsKeys    = regexp.MustCompile(`^(omit .*")(?: \| toYaml)?$`)
)

// omitSites filter the label out of each map that a template prints under matchLabels.
func (f *finder) omitSites(s subject, label string) []site {
	file := s.obj.Origin.File
	if s.obj.Origin.Kind != model.FromTemplate || file == "" || !f.mayEdit(s, file) {
		return nil
	}
	data, _ := f.tree.ReadFile(file) // The render has read it.
	var sites []site
	for nth := range printedSelectors(strings.Split(string(data), "\n")) {
		sites = append(sites, site{f.reachOf(file), func(d *draft) error {
			before, err := d.read(file)
			lines := strings.Split(string(before), "\n")
			found := printedSelectors(lines)
			if err != nil || nth >= len(found) {
				return err
			}
			lines[found[nth]] = withoutKey(lines[found[nth]], label)
			d.put(file, before, []byte(strings.Join(lines, "\n")))
			return nil
		}})
	}
	return sites
}

// printedSelectors lists the lines that print a map into a selector's matchLabels.
func printedSelectors(lines []string) []int {
	var found []int
	depth := -1 // of the matchLabels that the line is under
	for i, line := range lines {
		text := strings.TrimLeft(line, " ")
		switch indent := len(line) - len(text); {
		case strings.HasPrefix(text, "matchLabels:") && i > 0 && strings.TrimSpace(lines[i-1]) == "selector:":
			depth = indent
		case indent <= depth && strings.TrimSpace(text) != "" && !strings.HasPrefix(text, "{{"):
			depth = -1
		}
		if depth >= 0 && (printsMap.MatchString(line) || loopsOverMap.MatchString(line)) {
			found = append(found, i)
		}
	}
	return found
}

// withoutKey rewrites a line that prints a map, or that loops over one.
func withoutKey(line, key string) string {
	quoted := " " + strconv.Quote(key)
	parts, decode, encode := printsMap.FindStringSubmatch(line), " | fromYaml", " | toYaml"
	if parts == nil {
		parts = loopsOverMap.FindStringSubmatch(line)
		decode = " | default dict"
		encode = ""
	}
	omitted := "omit (" + parts[2] + decode + ")"
	if earlier := omitsKeys.FindStringSubmatch(parts[2]); earlier != nil {
		omitted = earlier[1]
	} else if value := encodesValue.FindStringSubmatch(parts[2]); value != nil {
		omitted = "omit " + value[1] + value[2]
	}
	if !strings.Contains(omitted[strings.LastIndex(omitted, ")")+1:], quoted) {
		omitted += quoted
	}
	return parts[1] + omitted + encode + parts[3]
}

// followsSelector reports whether a Service or the like stops selecting by the label that a goal takes out of a
// workload's selector. Another workload's selector must stay, since it may be live with that label.
func (c *comparison) followsSelector(s subject, l leaf, made difference) bool {
	keys := l.keys()
	isInSelector := slices.ContainsFunc(keys, func(key string) bool {
		return strings.HasSuffix(strings.ToLower(key), "selector")
	})
	hasFixedSelector := s.obj.GroupKind().IsWorkload() && l.isUnder(leafAt("spec", "selector"))
	if made.after != nil || !isInSelector || hasFixedSelector {
		return false
	}
	for g := range c.met {
		if unselects(g.change) == keys[len(keys)-1] {
			return true
		}
	}
	return false
}
