package edit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// maxTexts is the most documents of one template that are tried for one object.
const maxTexts = 3

func syntaxOf(obj *model.Object) splice.Syntax {
	if obj.Origin.Kind == model.FromTemplate {
		return splice.Template
	}
	return splice.YAML
}

// texts returns the documents that may be an object's own text, likeliest first.
func (f *finder) texts(s subject) []editable {
	origin := s.obj.Origin
	var found []editable
	switch {
	case origin.File == "":
	case origin.Kind == model.FromManifest:
		name := cmp.Or(origin.Name, s.obj.Name)
		ofKind := manifestsIn(f.fileDocuments(s, origin.File, splice.YAML, s.obj.Kind, name), s.obj.Kind)
		found = slices.DeleteFunc(ofKind, func(doc editable) bool {
			return cmp.Or(doc.root.Get("metadata", "name").Text(), doc.root.Get("metadata", "generateName").Text()) != name
		})
	case origin.Kind == model.FromTemplate:
		found = manifestsIn(f.fileDocuments(s, origin.File, splice.Template), s.obj.Kind)
	}
	if len(found) > 1 {
		line := f.locator.Object(s.app, s.obj).Line
		distance := func(doc editable) int {
			first, last := doc.root.Lines()
			return max(first-line, line-last, 0)
		}
		slices.SortStableFunc(found, func(a, b editable) int { return cmp.Compare(distance(a), distance(b)) })
	}
	if len(found) == 0 && origin.Kind == model.FromTemplate {
		found = manifestsIn(f.helpers(s), s.obj.Kind)
	}
	return found[:min(len(found), maxTexts)]
}

// manifestsIn returns the documents, and the items of Lists, that are or may render to a kind.
func manifestsIn(documents []editable, kind string) []editable {
	mayBeKind := func(n splice.Node) bool { return n.Text() == kind || n.IsTemplated() }
	var found []editable
	for _, doc := range documents {
		if slices.ContainsFunc(doc.root.All("kind"), mayBeKind) {
			found = append(found, doc)
			continue
		}
		for _, item := range doc.root.Get("items").Children() {
			if item.Get("kind").Text() == kind {
				found = append(found, doc.at(item))
			}
		}
	}
	return found
}

// helperFiles lists the files of named templates in the chart of an object's template.
func (f *finder) helperFiles(obj *model.Object) []string {
	at := strings.LastIndex("/"+obj.Origin.File, "/templates/")
	if at < 0 {
		return nil
	}
	return slices.DeleteFunc(f.tree.Files(obj.Origin.File[:at]+"templates"), func(file string) bool {
		return !strings.HasPrefix(path.Base(file), "_")
	})
}

// helpers returns the bodies of the chart's named templates.
func (f *finder) helpers(s subject, holding ...string) []editable {
	var found []editable
	for _, file := range f.helperFiles(s.obj) {
		found = append(found, f.fileDocuments(s, file, splice.Template, holding...)...)
	}
	return found
}

func (f *finder) textSites(s subject, texts []editable, want field) byEffect[site] {
	var sites byEffect[site]
	for _, text := range texts {
		text.place(&sites, want)
	}
	if s.obj.Origin.Kind == model.FromGenerator && want.path[0] == "metadata" {
		if entry, ok := f.generatorEntry(s); ok {
			entry.place(&sites, want.at(splice.Path{"options"}.With(want.path[1:]...)))
		}
	}
	if s.obj.Origin.Kind == model.FromTemplate && len(sites.existing) == 0 {
		// A named template may hold the end of the path. Many objects can include it, so it comes last.
		var included byEffect[site]
		for _, helper := range f.helpers(s, want.lastKey()) {
			for start := 1; start < len(want.path); start++ {
				if helper.root.Get(want.path[start]).Exists() {
					helper.place(&included, want.at(want.path[start:]))
				}
			}
		}
		sites.overridden = slices.Concat(included.existing, included.added, sites.overridden)
	}
	return sites
}

// generatorEntry finds the entry of a kustomization that makes a ConfigMap or Secret.
func (f *finder) generatorEntry(s subject) (editable, bool) {
	section := "configMapGenerator"
	if s.obj.Kind == "Secret" {
		section = "secretGenerator"
	}
	var best editable
	longest := 0
	for _, doc := range f.fileDocuments(s, s.obj.Origin.File, splice.YAML) {
		for _, entry := range doc.root.Get(section).Children() {
			name := entry.Get("name").Text()
			if len(name) > longest && strings.Contains(cmp.Or(s.obj.Origin.Name, s.obj.Name), name) {
				best, longest = doc.at(entry), len(name)
			}
		}
	}
	return best, longest > 0
}
