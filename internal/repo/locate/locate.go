package locate

import (
	"cmp"
	"path"

	"github.com/syncmend/syncmend/internal/cache"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// Locator resolves origins in one tree. It is safe for concurrent use.
type Locator struct {
	tree  *source.Tree
	files cache.Map[string, *outline]
}

// New returns a locator that reads each file at most once.
func New(tree *source.Tree) *Locator { return &Locator{tree: tree} }

// span is the lines of one file, counted from 0, that stand for an object.
type span struct {
	file       *outline
	start, end int
}

func (s span) at(index int) model.Location {
	if s.file == nil {
		return model.Location{}
	}
	return model.Location{File: s.file.name, Line: index + 1}
}

// Object returns where an object's text starts or, if that is outside the repo, where the repo pulls it in.
// app is the app that applies the object; it may be nil for a root.
func (l *Locator) Object(app *model.App, obj *model.Object) model.Location {
	found, _ := l.find(app, obj)
	return found.at(found.start)
}

// Mention returns the line of an object's own text that names text, or else the object's location.
func (l *Locator) Mention(app *model.App, obj *model.Object, text string) model.Location {
	found, own := l.find(app, obj)
	if !own || text == "" {
		return found.at(found.start)
	}
	return found.at(found.mention(text))
}

// InMetadata is Mention for a word in the object's own metadata, such as its namespace.
func (l *Locator) InMetadata(app *model.App, obj *model.Object, text string) model.Location {
	found, own := l.find(app, obj)
	if own && found.start < found.end {
		if metadata, ok := found.child("metadata"); ok {
			return found.at(metadata.mention(text))
		}
	}
	return found.at(found.start)
}

// find also reports whether the span is the object's own text.
func (l *Locator) find(app *model.App, obj *model.Object) (span, bool) {
	if obj == nil && app != nil {
		app, obj = app.Parent, app.Object
	}
	if obj == nil {
		return span{}, false
	}
	if file := l.outline(obj.Origin.File); file != nil {
		return file.object(obj), true
	}
	return l.pulledIn(app, obj), false
}

func (l *Locator) outline(name string) *outline {
	if name == "" || path.Ext(name) == ".tgz" {
		return nil
	}
	return l.files.Value(name, func() *outline {
		data, err := l.tree.ReadFile(name)
		if err != nil {
			return nil
		}
		return readOutline(name, data)
	})
}

// object finds an object in the file that its origin names.
func (o *outline) object(obj *model.Object) span {
	origin := obj.Origin
	if origin.Line > 0 && origin.Line <= len(o.lines) {
		return o.mapFrom(o.nextEntry(origin.Line - 1))
	}
	name := cmp.Or(origin.Name, obj.Name)
	switch origin.Kind {
	case model.FromGenerator:
		return o.generator(obj.Kind, name)
	case model.FromValues:
		return o.entryNamed(name)
	case model.FromSet:
		if found, ok := o.manifest("ApplicationSet", name, "", 0); ok {
			return found
		}
	default:
		if found, ok := o.manifest(obj.Kind, name, obj.Namespace, origin.Index); ok {
			return found
		}
	}
	return o.whole()
}
