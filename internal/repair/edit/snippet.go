package edit

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// Snippet writes changes as YAML for a person to apply: for each object, what names it and the fields to merge in.
func Snippet(changes []model.Change) string {
	var objects []*model.Object
	fields := map[*model.Object]*splice.Value{}
	notes := map[*model.Object]string{}
	var others []string
	for _, change := range changes {
		path, value := splice.Path(change.Path), valueOf(change.Value)
		switch change.Target {
		case model.OnManifests:
			others = append(others, splice.Format(value))
		case model.OnKustomization:
			others = append(others, "# "+change.File+": "+change.What+"\n")
		case model.OnChartValues:
			others = append(others, "# Helm values\n"+splice.Format(withValue(splice.Map(), path, value)))
		default:
			_, obj := subjectOf(change)
			if fields[obj] == nil {
				objects = append(objects, obj)
				fields[obj] = identity(obj, obj.Name)
			}
			op := splice.Op{Path: path, Value: value, Index: splice.End}
			if change.Op == model.Insert {
				op.Verb = splice.Insert
			}
			if change.Op == model.Remove || change.Op == model.Quote || slices.ContainsFunc(path, isIndex) {
				notes[obj] += noteOf(change)
			} else if changed, err := fields[obj].Changed(op); err == nil {
				fields[obj] = changed
			}
		}
	}
	var documents []string
	for _, obj := range objects {
		documents = append(documents, splice.Format(fields[obj])+notes[obj])
	}
	return strings.Join(slices.Compact(append(documents, others...)), "---\n")
}

// noteOf writes as a comment what a merge can't say: a removal, or a change inside a list item.
func noteOf(change model.Change) string {
	var note string
	switch change.Op {
	case model.Quote:
		note = "quote " + change.Path.String()
	case model.Insert:
		note = "add to " + change.Path.String() + ":\n" + splice.Format(splice.List(valueOf(change.Value)))
	case model.Set:
		entry := splice.Format(splice.Map().With("value", valueOf(change.Value)))
		note = "set " + change.Path.String() + strings.TrimPrefix(entry, "value")
	default:
		note = "remove " + change.Path.String()
	}
	return "# " + strings.ReplaceAll(strings.TrimSuffix(note, "\n"), "\n", "\n# ") + "\n"
}
