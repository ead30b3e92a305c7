// Package locate finds the lines behind rendered objects. It reads by indentation rather than parsing,
// because a Helm template isn't YAML and a CRD bundle is too large to parse for one line number.
package locate

import (
	"cmp"
	"path"
	"sync"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// Locator resolves origins in one tree. It is safe for concurrent use.
type Locator struct {
	tree  *source.Tree
	mu    sync.Mutex
	files map[string]*outline
}

// New returns a locator that reads each file at most once.
func New(tree *source.Tree) *Locator { return &Locator{tree: tree, files: map[string]*outline{}} }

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
	l.mu.Lock()
	defer l.mu.Unlock()
	file, ok := l.files[name]
	if !ok {
		if data, err := l.tree.ReadFile(name); err == nil {
			file = readOutline(name, data)
		}
		l.files[name] = file
	}
	return file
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
