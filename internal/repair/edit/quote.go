package edit

import (
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// quoting is the alternative that makes a string of a number or a boolean. The string is what the author wrote, and
// not what YAML made of it: 1.10 stays 1.10, and yes stays yes.
func quoting(obj *model.Object, path kube.Path) alternative {
	old := scalarText(valueAt(obj, path))
	quoted := setting(obj, path, old)
	quoted.fields[0].value = splice.Quoted(old)
	quoted.met = func(after subject) bool {
		text, isString := valueAt(after.obj, path).(string)
		// Helm prints a large number from its values as 1e+06, which nobody wrote.
		return isString && readsAs(text, old) && !strings.Contains(text, "e+")
	}
	return quoted
}

// readsAs reports whether a text, unquoted, is a number or a boolean that renders as the given one.
func readsAs(text, rendered string) bool {
	var value any
	if yaml.Unmarshal([]byte(text), &value) != nil {
		return false
	}
	_, isString := value.(string)
	return isScalar(value) && !isString && scalarText(value) == rendered
}

// quotesAsWritten reports whether a field is to be quoted, and this node is the scalar that it comes from.
func (want field) quotesAsWritten(node splice.Node) bool {
	return want.onlyQuotes() && !node.IsTemplated() && readsAs(node.Text(), want.old)
}

// asWritten quotes the node's own spelling of the value.
func (want field) asWritten(node splice.Node) field {
	want.old = node.Text()
	want.value = splice.Quoted(node.Text())
	return want
}

// printedSites quote the template actions that may print a value although no path leads to them: those in a named
// template, and those whose key is printed too, as in a loop over a map.
func (f *finder) printedSites(s subject, texts []editable, want field) []site {
	if s.obj.Origin.Kind != model.FromTemplate {
		return nil
	}
	var named, unnamed []site
	collect := func(doc editable, under splice.Node) {
		walk(under, func(node splice.Node, _ []splice.Node) {
			quote := field{verb: splice.Quote, path: node.Path}
			switch {
			case !node.IsTemplated():
			case node.Key() == want.lastKey():
				named = append(named, doc.write(quote)...)
			case strings.HasPrefix(node.Source(), "{{"):
				unnamed = append(unnamed, doc.write(quote)...)
			}
		})
	}
	for _, text := range texts {
		nearest, _ := deepest(text.root, want)
		for _, node := range nearest {
			collect(text, node)
		}
	}
	for _, helper := range f.helpers(s) {
		collect(helper, helper.root)
	}
	return slices.Concat(named[:min(len(named), maxMatches)], unnamed[:min(len(unnamed), maxMatches)])
}

// forceStringSites have Argo CD pass a Helm parameter with --set-string.
func (f *finder) forceStringSites(s subject, want field) []site {
	source, _ := f.sourceOf(s)
	var sites []site
	for _, parameter := range source.root.Get("helm", "parameters").Children() {
		if readsAs(parameter.Get("value").Text(), want.old) && !parameter.Get("forceString").Exists() {
			sites = append(sites, source.write(field{path: parameter.Path.With("forceString"), value: splice.Bool(true)})...)
		}
	}
	return sites
}

// getsSameQuotes reports whether a label or an annotation is quoted along with one that a goal names, as happens when a
// named template prints both.
func (c *comparison) getsSameQuotes(l leaf, made difference) bool {
	keys := l.keys()
	return kube.PathOf(keys...).IsLabelOrAnnotation() && slices.ContainsFunc(c.intended, func(i intended) bool {
		path := i.goal.change.Path
		isSameKey := i.goal.change.Op == model.Quote && path[len(path)-1] == keys[len(keys)-1]
		return isSameKey && reflect.DeepEqual(i.changes[leafOf(path)], made)
	})
}
