package locate

import (
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Field returns the line of an object's own text that holds a field, or false if that text doesn't spell it out.
func (l *Locator) Field(app *model.App, obj *model.Object, path kube.Path) (model.Location, bool) {
	found, isOwn := l.find(app, obj)
	if !isOwn || found.start >= found.end || len(path) == 0 {
		return model.Location{}, false
	}
	for depth, step := range path {
		var isThere bool
		key, isKey := step.(string)
		if isKey {
			found, isThere = found.child(key)
		} else {
			found, isThere = found.item(step.(int), kube.AsFields(obj.Body.At(path[:depth+1])).String("name"))
		}
		if !isThere {
			return model.Location{}, false
		}
		// The rest of the path is on this very line if that is in flow style.
		first := found.file.lines[found.start]
		isFlowValue, isFlowItem := isKey && first.value != "", strings.HasPrefix(first.text, "{")
		if isFlowValue || isFlowItem || depth == len(path)-1 {
			break
		}
		if isKey {
			found.start = found.file.nextEntry(min(found.start+1, found.end-1))
		}
	}
	return found.at(found.start), true
}

// item returns the lines of one item of the span's list. A template may add or drop items, so a name outranks an index.
func (s span) item(index int, name string) (span, bool) {
	var items []span
	for i := s.start; i < s.end; i++ {
		if l := s.file.lines[i]; l.item && l.indent == s.file.lines[s.start].indent {
			if len(items) > 0 {
				items[len(items)-1].end = i
			}
			items = append(items, span{s.file, i, s.end})
		}
	}
	for _, item := range items {
		if named, hasName := item.child("name"); hasName && name != "" && s.file.lines[named.start].value == name {
			return item, true
		}
	}
	if index >= len(items) {
		return span{}, false
	}
	return items[index], true
}
