package locate

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

// Setting returns the line that gives an object a value from outside its text: in the Application, a values file or a
// kustomization. It is false unless the weightiest of those that has the value has it only once.
func (l *Locator) Setting(app *model.App, obj *model.Object, setting model.Setting) (model.Location, bool) {
	if setting.Value == "" || app == nil {
		return model.Location{}, false
	}
	var places []span
	if application, isOwn := l.find(app.Parent, app.Object); isOwn {
		places = append(places, application)
	}
	for _, layer := range slices.Backward(obj.Origin.Layers) {
		if file := l.outline(layer.File); file != nil && layer.Kind != model.LayerChart {
			places = append(places, file.whole())
		}
	}
	for _, place := range places {
		if found := place.linesThatSet(setting); len(found) > 0 {
			return place.at(found[0]), len(found) == 1
		}
	}
	return model.Location{}, false
}

func (s span) linesThatSet(setting model.Setting) []int {
	var found []int
	for i := s.start; i < s.end; i++ {
		l := s.file.lines[i]
		isSet := strings.HasSuffix(strings.ToLower(l.key), setting.Key) && l.value == setting.Value
		if isSet && (setting.Parent == "" || s.file.parentKey(i) == setting.Parent) {
			found = append(found, i)
		}
	}
	return found
}

func (o *outline) parentKey(index int) string {
	for _, above := range slices.Backward(o.lines[:index]) {
		if above.structural() && above.indent < o.lines[index].indent {
			return above.key
		}
	}
	return ""
}
