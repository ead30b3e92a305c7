package locate

import (
	"path"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

// pulledIn finds where the repo pulls in an object whose text it doesn't hold.
func (l *Locator) pulledIn(app *model.App, obj *model.Object) span {
	hint := obj.Origin.Remote
	if obj.StandIn != nil {
		hint += " " + obj.StandIn.Entry
	}
	var fallback span
	for _, layer := range obj.Origin.Layers {
		file := l.outline(layer.File)
		hasDependencies := layer.Kind == model.LayerChart || layer.Kind == model.LayerKustomization
		if file == nil || !hasDependencies {
			continue
		}
		index, named := file.dependency(hint)
		if named {
			return span{file, index, index + 1}
		}
		if fallback.file == nil && index >= 0 {
			fallback = span{file, index, index + 1}
		}
	}
	if fallback.file != nil {
		return fallback
	}
	return l.sourceOf(app, obj.Origin.Source)
}

// dependency finds the chart or URL that hint names, or else the first of any; -1 if the file has none.
func (o *outline) dependency(hint string) (index int, named bool) {
	index = -1
	longest, section := 0, ""
	for i, l := range o.lines {
		if l.key != "" && l.indent == 0 {
			section = l.key
		}
		isChart := (section == "dependencies" || section == "helmCharts") && (l.key == "name" || l.key == "alias")
		isURL := l.item && l.key == "" && isRemote(l.value)
		if !isChart && !isURL {
			continue
		}
		if index < 0 {
			index = i
		}
		agreed := 0
		if isURL {
			agreed = sharedParts(l.value, hint)
		} else if hasWord(hint, l.value) {
			agreed = len(l.value)
		}
		if agreed > longest {
			index, longest = i, agreed
		}
	}
	return index, longest > 0
}

func isRemote(text string) bool {
	return strings.Contains(text, "://") || strings.HasPrefix(text, "git@") || strings.HasPrefix(text, "github.com/")
}

// sharedParts measures how much of a URL the hint repeats, however either spells it.
func sharedParts(url, hint string) int {
	shared := 0
	for part := range strings.FieldsFuncSeq(url, func(r rune) bool { return strings.ContainsRune("/:?=", r) }) {
		if len(part) > len("https") && strings.Contains(hint, strings.TrimSuffix(part, ".git")) {
			shared += len(part)
		}
	}
	return shared
}

// sourceOf finds one source in the text of an Application, or of whatever brings the Application about.
func (l *Locator) sourceOf(app *model.App, index int) span {
	if app == nil {
		return span{}
	}
	found, own := l.find(app.Parent, app.Object)
	if !own && app.Set != nil {
		found, own = l.find(app.Parent, app.Set.Object)
	}
	if !own || index >= len(app.Sources) {
		return found
	}
	source := app.Sources[index]
	fields := [][2]string{{"chart", source.Chart}, {"path", path.Clean(source.Path)}, {"repoURL", source.RepoURL}}
	for _, field := range fields {
		for i := found.start; i < found.end; i++ {
			if at := found.file.lines[i]; at.key == field[0] && field[1] != "" && fit(at.value, field[1]) != noMatch {
				return span{found.file, i, i + 1}
			}
		}
	}
	return found
}
