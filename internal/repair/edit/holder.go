package edit

import (
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/repair/splice"
)

// kinds sorts things by what they do to the text.
type kinds[T any] struct {
	// existing change a literal value or list, added write a key that wasn't there, and overridden replace a template action.
	existing, added, overridden []T
}

func (k kinds[T]) all() []T { return slices.Concat(k.existing, k.added, k.overridden) }

// holder is a tree that can be read, with the way to write to it. write takes the paths that its nodes have.
type holder struct {
	root  splice.Node
	write func(field) []site
}

func (h holder) writeAll(fields []field) []site {
	var sites []site
	for _, fd := range fields {
		sites = append(sites, h.write(fd)...)
	}
	return sites
}

// place adds to sites those that put a field, whose path starts at the holder's root, into it.
func (h holder) place(sites *kinds[site], fd field) {
	fields := placed(h.root, fd)
	sites.existing = append(sites.existing, h.writeAll(fields.existing)...)
	sites.added = append(sites.added, h.writeAll(fields.added)...)
	sites.overridden = append(sites.overridden, h.writeAll(fields.overridden)...)
}

// placed gives a field its full path under root, once for each branch of a template that it could be in.
func placed(root splice.Node, fd field) kinds[field] {
	var out kinds[field]
	nodes, rest := deepest(root, fd.path)
	for _, node := range nodes {
		full := fd.at(node.Path.With(rest...))
		switch isThere := len(rest) == 0; {
		case isThere && fd.verb != splice.Set:
			if !fd.had || itemIndex(node, fd.old) >= 0 {
				out.existing = append(out.existing, full)
			}
		case isThere && node.IsTemplated():
			out.overridden = append(out.overridden, full)
		case isThere && fd.had && node.Text() == fd.old:
			out.existing = append(out.existing, full)
		case !fd.had && (!isThere || node.Text() == "") && !slices.ContainsFunc(rest, isIndex):
			out.added = append(out.added, full)
		}
	}
	return out
}

func isIndex(step any) bool {
	_, ok := step.(int)
	return ok
}

// deepest follows a path as far as the text has it.
func deepest(root splice.Node, path splice.Path) (nodes []splice.Node, rest splice.Path) {
	for depth := len(path); depth >= 0; depth-- {
		if nodes = root.All(path[:depth]...); len(nodes) > 0 {
			return nodes, path[depth:]
		}
	}
	return nil, nil
}

func itemIndex(list splice.Node, text string) int {
	return slices.IndexFunc(list.Children(), func(item splice.Node) bool { return item.Text() == text })
}

// fileWriter writes to a file, unless that must not be edited.
func (f *finder) fileWriter(s subject, file string, syntax splice.Syntax) func(field) []site {
	return func(fd field) []site {
		if !f.mayEdit(s, file) {
			return nil
		}
		return []site{{f.reachOf(file), func(d *draft) error {
			op := splice.Op{Verb: fd.verb, Path: fd.path, Value: fd.value, Index: fd.index, Beside: fd.beside, Early: s.obj.Is("", "Secret")}
			if fd.had && fd.verb != splice.Set {
				index := itemIndex(d.get(file, syntax, fd.path), fd.old)
				if index < 0 {
					return fmt.Errorf("%s: the list has no item %s", file, fd.old)
				}
				if op.Path = fd.path.With(index); fd.verb == splice.Insert {
					op.Verb = splice.Set
				}
			}
			return d.splice(file, syntax, op)
		}}}
	}
}

// objectHolder reads an object as it is rendered, and writes wherever its fields come from.
func (f *finder) objectHolder(s subject) holder {
	h := holder{write: func(fd field) []site { return f.sites(s, fd.at(fd.path[1:])) }}
	if roots, _ := splice.Read(s.obj.JSON, splice.YAML); len(roots) > 0 {
		h.root = roots[0]
	}
	return h
}

// fileHolders returns the documents of a file that hold all of the given texts.
func (f *finder) fileHolders(s subject, file string, syntax splice.Syntax, holding ...string) []holder {
	roots, err := f.documents(file, syntax, holding)
	if err != nil && len(roots) == 0 && f.mayEdit(s, file) {
		f.goal.failed(fmt.Sprintf("%s: %v", file, err))
	}
	holders := make([]holder, len(roots))
	for i, root := range roots {
		holders[i] = holder{root, f.fileWriter(s, file, syntax)}
	}
	return holders
}

func (h holder) at(node splice.Node) holder { return holder{node, h.write} }

func widened(sites []site, by int) []site {
	for i := range sites {
		sites[i].reach += by
	}
	return sites
}
