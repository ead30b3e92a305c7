package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// generatedSites serves an Application that a set generates: its parameters, the set's templatePatch, or the template.
func (f *finder) generatedSites(app subject, want field) []site {
	set := setOf(app.world, app.defines.Set)
	rendered := f.renderedObject(set)
	siblings := 0
	for _, other := range app.defines.Set.Apps {
		if !f.isAimedAt(other) {
			siblings++
		}
	}
	sites := f.parametersSites(app, rendered, want)
	var shared []site
	if patch := rendered.root.Get("spec", "templatePatch", splice.Inside{}); patch.Exists() {
		shared = rendered.writeAll(placed(patch, want).existing)
	}
	mayHaveSiblings := siblings > 0 || len(app.defines.Set.Gaps) > 0
	if guard, ok := guardOf(app, rendered.root); ok && mayHaveSiblings && want.path[0] == "spec" {
		sites = append(sites, f.guardedSites(app, guard, want)...)
	}
	walk(rendered.root.Get("spec", "generators"), func(node splice.Node, _ []splice.Node) {
		if node.Key() == "template" {
			shared = append(shared, rendered.writeAll(placed(node, want).existing)...)
		}
	})
	inTemplate := placed(rendered.root.Get("spec", "template"), want)
	shared = append(shared, rendered.writeAll(inTemplate.all())...)
	if len(sites)+len(shared) == 0 && f.goal.obstacle == "" && f.mayEdit(set, set.obj.Origin.File) {
		f.goal.failed(fmt.Sprintf("%s works out that field, and no parameter of its own was found to set it", set.obj.Ref))
	}
	return append(sites, withAddedReach(shared, siblings)...)
}

// parametersSites changes the list element or the file that gives one app its parameters.
func (f *finder) parametersSites(app subject, set editable, want field) []site {
	template, patch := set.root.Get("spec", "template"), set.root.Get("spec", "templatePatch")
	refs := templateRefs{exact: referencesIn(template.Get(want.path...).Text()), near: referencesIn(patch.Text())}
	walk(template.Get(want.path[0]), func(node splice.Node, _ []splice.Node) {
		refs.near = append(refs.near, referencesIn(node.Text())...)
	})
	var sites []site
	for _, parameters := range f.parametersOf(app, set) {
		l := layer{editable: parameters, base: parameters.root.Path}
		same := sameValueSites([]layer{l}, refs, want)
		sites = append(sites, same...)
		if len(same) > 0 {
			continue
		}
		_, guesses := refs.passedOn(want)
		for _, guess := range guesses {
			for _, variant := range withWholeList(app.obj, want, guess) {
				sites = append(sites, l.writeAt(variant)...)
			}
		}
	}
	return sites
}

func (f *finder) parametersOf(app subject, set editable) []editable {
	var found []editable
	collect := func(doc editable, candidates ...splice.Node) {
		for _, candidate := range candidates {
			if matchesParams(candidate, app.defines.Params) {
				found = append(found, doc.at(candidate))
			}
		}
	}
	for _, l := range app.obj.Origin.Layers {
		if l.Kind != model.LayerParameters {
			continue
		}
		// The set reads this file for itself, so the revision of the app that applies the set has no bearing on it.
		for _, doc := range f.fileDocuments(subject{world: app.world, obj: app.obj}, l.File, splice.YAML) {
			if doc.root.IsList() {
				collect(doc, doc.root.Children()...)
			} else if doc.root.IsMap() {
				found = append(found, doc)
			}
		}
	}
	walk(set.root.Get("spec", "generators"), func(node splice.Node, _ []splice.Node) {
		switch node.Key() {
		case "elements":
			collect(set, node.Children()...)
		case "elementsYaml":
			collect(set, node.Get(splice.Inside{}).Children()...)
		}
	})
	return found
}

// matchesParams reports whether an element's scalars are among an app's parameters.
func matchesParams(element splice.Node, params kube.Fields) bool {
	agreed := false
	for _, child := range element.Children() {
		if text := child.Text(); text != "" && !strings.Contains(text, "{{") {
			if fmt.Sprint(params[child.Key()]) != text {
				return false
			}
			agreed = true
		}
	}
	return agreed
}

// guardOf returns the action that limits a part of templatePatch to one app, by a parameter that no sibling shares.
func guardOf(app subject, set splice.Node) (string, bool) {
	hasPatch := set.Get("spec", "templatePatch").Text() != ""
	supportsPatch := hasPatch || app.world.Argo.Version.AtLeast(2, 10)
	if !app.defines.Set.Object.Body.Bool("spec", "goTemplate") || !supportsPatch {
		return "", false
	}
	// A parameter that stands in for a cluster's, which the repo doesn't know, would never match.
	isReal := func(r reference) bool {
		value := app.defines.Params.String(r.keys...)
		isGuess := app.defines.Pattern != "" && !strings.Contains(app.defines.Pattern, value)
		return value != "" && !isGuess && !strings.ContainsAny(value, "`{}")
	}
	inName := referencesIn(set.Get("spec", "template", "metadata", "name").Text())
	ofName := slices.DeleteFunc(inName, func(r reference) bool { return !isReal(r) })
	var candidates [][]reference
	for _, r := range ofName {
		candidates = append(candidates, []reference{r})
	}
	if folder := (reference{keys: []string{"path", "path"}}); isReal(folder) {
		candidates = append(candidates, []reference{folder})
	}
	for _, references := range append(candidates, ofName) {
		own := conditionFor(app.defines, references)
		isShared := slices.ContainsFunc(app.defines.Set.Apps, func(a *model.App) bool {
			return a != app.defines && conditionFor(a, references) == own
		})
		if len(references) > 0 && !isShared {
			return "{{- if " + own + " }}", true
		}
	}
	return "", false
}

func conditionFor(app *model.App, references []reference) string {
	var tests []string
	for _, r := range references {
		tests = append(tests, fmt.Sprintf("eq .%s %s", dotted(r.keys), strconv.Quote(app.Params.String(r.keys...))))
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return "and (" + strings.Join(tests, ") (") + ")"
}

// guardedSites writes a field into a part of templatePatch that applies to one app, and makes that part if need be.
func (f *finder) guardedSites(app subject, guard string, want field) []site {
	set := setOf(app.world, app.defines.Set)
	file, syntax, end := set.obj.Origin.File, syntaxOf(set.obj), "{{- end }}"
	merged, mergeable := asMerge(app.obj, want)
	texts := f.texts(set)
	if !mergeable || len(texts) == 0 || !f.mayEdit(set, file) {
		return nil
	}
	if syntax == splice.Template {
		guard, end = "{{ `"+guard+"` }}", "{{ `"+end+"` }}"
	}
	part := splice.Block(guard + "\n" + splice.Format(withValue(splice.Map(), merged.path, merged.value)) + end + "\n")
	patch := texts[0].root.Path.With("spec", "templatePatch")
	return []site{{f.reachOf(file), func(d *draft) error {
		now := d.get(file, syntax, patch)
		before, _, guarded := strings.Cut(now.Source(), guard)
		if !guarded {
			return d.splice(file, syntax, splice.Op{Verb: splice.Extend, Path: patch, Value: part})
		}
		inside := splice.Path{splice.Inside{}, "spec"}
		if nth := strings.Count(before, " spec:"); nth > 0 {
			inside[1] = splice.Branch{Key: "spec", Nth: nth}
		}
		inside = inside.With(want.path[1:]...)
		op := splice.Op{Path: patch.With(inside...), Value: merged.value}
		if want.verb == splice.Insert && now.Get(inside...).Exists() {
			op.Verb = splice.Insert
			op.Value = want.value
			op.Index = splice.End
		}
		return d.splice(file, syntax, op)
	}}}
}
