package edit

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// Snippet writes intents as YAML for a person to apply: for each object, what names it and the fields to merge in.
func Snippet(intents []model.Intent) string {
	var objects []*model.Object
	fields := map[*model.Object]*splice.Value{}
	var others []string
	for _, intent := range intents {
		app, obj := subjectOf(intent)
		switch {
		case intent.Kind == model.AddNamespace:
			others = append(others, splice.Format(namespaceManifest(intent)))
		case intent.Kind == model.SetValue && intent.Setting != nil:
			others = append(others, "# Helm values\n"+splice.Format(withValue(splice.Map(), pathOf(intent.Setting.Path), scalarOf(intent.Setting.Value))))
		case obj != nil:
			if fields[obj] == nil {
				objects, fields[obj] = append(objects, obj), identity(obj, obj.Name)
			}
			for _, fd := range advisedFields(intent, subject{app: app, obj: obj}, intents) {
				if changed, err := fields[obj].Changed(splice.Op{Verb: fd.verb, Path: fd.path, Value: fd.value, Index: splice.End}); err == nil {
					fields[obj] = changed
				}
			}
		}
	}
	var documents []string
	for _, obj := range objects {
		documents = append(documents, splice.Format(fields[obj]))
	}
	return strings.Join(slices.Compact(append(documents, others...)), "---\n")
}

func advisedFields(intent model.Intent, s subject, all []model.Intent) []field {
	goals, err := goalsOf(intent, s, all)
	if err != nil && intent.Kind == model.ObjectOption {
		options := slices.DeleteFunc(s.obj.AnnotationList(argo.OptionsAnnotation), func(o string) bool { return optionName(o) == optionName(intent.Option) })
		return annotating(s.obj, argo.OptionsAnnotation, splice.String(strings.Join(append(options, intent.Option), ","))).fields
	}
	var fields []field
	for _, g := range goals {
		if len(g.ways) > 0 {
			fields = append(fields, g.ways[0].fields...)
		}
	}
	return fields
}
