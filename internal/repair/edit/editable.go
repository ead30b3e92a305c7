package edit

import (
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/repair/splice"
)

// byEffect groups sites or fields by what they do to the text.
type byEffect[T any] struct {
	existing   []T // change a literal value or list
	added      []T // write a key that wasn't there
	overridden []T // replace a template action
}

func (k byEffect[T]) all() []T { return slices.Concat(k.existing, k.added, k.overridden) }

// editable is a YAML tree, with a function that writes to it. write takes the paths that its nodes have.
type editable struct {
	root  splice.Node
	write func(field) []site
}

func (doc editable) writeAll(fields []field) []site {
	var sites []site
	for _, want := range fields {
		sites = append(sites, doc.write(want)...)
	}
	return sites
}

// place adds to sites those that put a field, whose path starts at the editable's root, into it.
func (doc editable) place(sites *byEffect[site], want field) {
	fields := placed(doc.root, want)
	sites.existing = append(sites.existing, doc.writeAll(fields.existing)...)
	sites.added = append(sites.added, doc.writeAll(fields.added)...)
	sites.overridden = append(sites.overridden, doc.writeAll(fields.overridden)...)
}

// placed gives a field its full path under root, once for each branch of a template that it could be in.
func placed(root splice.Node, want field) byEffect[field] {
	var out byEffect[field]
	nodes, rest := deepest(root, want)
	for _, node := range nodes {
		full := want.at(node.Path.With(rest...))
		switch isThere := len(rest) == 0; {
		case want.removesPath():
			if isThere {
				out.existing = append(out.existing, full)
			}
		case isThere && want.quotesAsWritten(node):
			out.existing = append(out.existing, full.asWritten(node))
		case isThere && node.IsTemplated() && want.onlyQuotes():
			full.verb = splice.Quote
			out.existing = append(out.existing, full)
		case isThere && want.verb != splice.Set:
			if !want.hasOld || itemIndex(node, want.old) >= 0 {
				out.existing = append(out.existing, full)
			}
		case isThere && node.IsTemplated():
			out.overridden = append(out.overridden, full)
		case isThere && want.hasOld && node.Text() == want.old:
			out.existing = append(out.existing, full)
		case !want.hasOld && (!isThere || node.Text() == "") && !slices.ContainsFunc(rest, isIndex):
			out.added = append(out.added, full)
		}
	}
	return out
}

func isIndex(step any) bool {
	_, ok := step.(int)
	return ok
}

func itemIndex(list splice.Node, text string) int {
	return slices.IndexFunc(list.Children(), func(item splice.Node) bool { return item.Text() == text })
}

// fileWriter writes to a file, unless that must not be edited.
func (f *finder) fileWriter(s subject, file string, syntax splice.Syntax) func(field) []site {
	return func(want field) []site {
		if !f.mayEdit(s, file) {
			return nil
		}
		return []site{{f.reachOf(file), func(d *draft) error {
			if want.keepsSettings && syntax == splice.Template && want.verb != splice.Quote {
				if entry := d.get(file, syntax, want.path); holdsAction(entry) {
					return d.aroundAction(file, entry, want)
				}
			}
			op := splice.Op{
				Verb: want.verb, Path: want.path, Value: want.value, Index: want.index,
				Beside: want.beside, Early: s.obj.Is("", "Secret"), WithAliases: want.withAliases,
			}
			if namesItem := want.verb == splice.Insert || want.verb == splice.Remove; namesItem && want.hasOld {
				index := itemIndex(d.get(file, syntax, want.path), want.old)
				if index < 0 {
					return fmt.Errorf("%s: the list has no item %s", file, want.old)
				}
				if op.Path = want.path.With(index); want.verb == splice.Insert {
					op.Verb = splice.Set
				}
			}
			return d.splice(file, syntax, op)
		}}}
	}
}

// renderedObject reads an object as it is rendered, and writes wherever its fields come from.
func (f *finder) renderedObject(s subject) editable {
	doc := editable{write: func(want field) []site {
		want.holders = nil // they are those of another object
		if want.verb == splice.Quote {
			return nil
		}
		return f.sites(s, want.at(want.path[1:]))
	}}
	if roots, _ := splice.Read(s.obj.JSON, splice.YAML); len(roots) > 0 {
		doc.root = roots[0]
	}
	return doc
}

// fileDocuments returns the documents of a file that hold all of the given texts.
func (f *finder) fileDocuments(s subject, file string, syntax splice.Syntax, holding ...string) []editable {
	roots, err := f.documents(file, syntax, holding)
	if err != nil && len(roots) == 0 && f.mayEdit(s, file) {
		f.goal.failed(fmt.Sprintf("%s: %v", file, err))
	}
	documents := make([]editable, len(roots))
	for i, root := range roots {
		documents[i] = editable{root, f.alsoAtAnchor(root, f.fileWriter(s, file, syntax))}
	}
	return documents
}

// alsoAtAnchor lets a shareable change that would go through an alias be written at its anchor too, for all who use it.
func (f *finder) alsoAtAnchor(root splice.Node, write func(field) []site) func(field) []site {
	return func(want field) []site {
		sites := write(want)
		if f.goal == nil || !f.goal.change.Shareable {
			return sites
		}
		if atAnchor, isAliased := root.ThroughAnchor(want.path); isAliased {
			want.withAliases = true
			sites = append(sites, withAddedReach(write(want.at(atAnchor)), 1)...)
		}
		return sites
	}
}

func (doc editable) at(node splice.Node) editable { return editable{node, doc.write} }

func withAddedReach(sites []site, by int) []site {
	for i := range sites {
		sites[i].reach += by
	}
	return sites
}
