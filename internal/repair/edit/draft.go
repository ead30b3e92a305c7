package edit

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
	"github.com/syncmend/syncmend/internal/source"
)

// site is one place at which a goal might be met.
type site struct {
	// reach is how many other apps are expected to change too.
	reach int
	// apply runs on top of the other goals' edits, so it addresses by path and never by offset.
	apply func(*draft) error
}

// draft is the edits so far.
type draft struct {
	base *source.Tree
	// files are keyed by their real names, and links maps every other known name of a file to its real one.
	files     map[string][]byte
	links     map[string]string
	fileLinks func() map[string]string
	changes   []model.ChangedLine
	// owners holds, for each of those lines, the app whose change it is.
	owners []*model.App
	// making is the change whose site is being applied.
	making model.Change
	// spliced keeps two goals that share a list from both adding to it, or removing from it.
	spliced []fileOp
}

type fileOp struct {
	file string
	splice.Op
}

func newDraft(base *source.Tree) *draft {
	return &draft{base: base, files: map[string][]byte{}, links: map[string]string{},
		fileLinks: sync.OnceValue(func() map[string]string { return linksIn(base) })}
}

// with returns a new draft that has the site's edit too.
func (d *draft) with(s site, change model.Change) (*draft, error) {
	next := *d
	next.files = maps.Clone(d.files)
	next.links = maps.Clone(d.links)
	next.changes = slices.Clone(d.changes)
	next.owners = slices.Clip(d.owners)
	next.making = change
	return &next, s.apply(&next)
}

// withFirstOf adds the edit of the first site that takes one, if any does.
func (d *draft) withFirstOf(sites []site, change model.Change) *draft {
	for _, s := range sites {
		if next, err := d.with(s, change); err == nil {
			return next
		}
	}
	return d
}

func (d *draft) read(name string) ([]byte, error) {
	if data, ok := d.files[realName(d.base, name)]; ok {
		return data, nil
	}
	return d.base.ReadFile(name)
}

// get returns the node at a path in the file as it is by now.
func (d *draft) get(name string, syntax splice.Syntax, path splice.Path) splice.Node {
	data, _ := d.read(name)
	roots, _ := splice.Read(data, syntax)
	for _, root := range roots {
		if root.Path[0] == path[0] {
			return root.Get(path[1:]...)
		}
	}
	return splice.Node{}
}

func (d *draft) splice(name string, syntax splice.Syntax, op splice.Op) error {
	this := fileOp{realName(d.base, name), op}
	isSame := func(done fileOp) bool { return reflect.DeepEqual(done, this) }
	if op.Verb != splice.Set && op.Verb != splice.Extend && slices.ContainsFunc(d.spliced, isSame) {
		return nil
	}
	before, err := d.read(name)
	if err != nil {
		return err
	}
	after, err := splice.Apply(before, syntax, op)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	d.spliced = append(slices.Clip(d.spliced), this)
	d.put(name, before, after)
	return nil
}

func (d *draft) put(name string, before, after []byte) {
	if bytes.Equal(before, after) {
		return
	}
	target := realName(d.base, name)
	d.files[target] = after
	if name != target {
		d.links[name] = target
	}
	line := firstChangedLine(before, after)
	grown := bytes.Count(after, []byte("\n")) - bytes.Count(before, []byte("\n"))
	for i, earlier := range d.changes {
		if earlier.File == target && earlier.Line >= line {
			d.changes[i].Line += grown
		}
	}
	at := model.Location{File: target, Line: line}
	d.changes = append(d.changes, model.ChangedLine{Location: at, What: d.making.What})
	d.owners = append(d.owners, d.making.App)
}

func firstChangedLine(before, after []byte) int {
	old := bytes.Split(before, []byte("\n"))
	for i, line := range bytes.Split(after, []byte("\n")) {
		if i >= len(old) || !bytes.Equal(bytes.TrimSuffix(line, []byte("\r")), bytes.TrimSuffix(old[i], []byte("\r"))) {
			return i + 1
		}
	}
	return 1
}

func (d *draft) lastFile() string {
	if len(d.changes) == 0 {
		return "the repo"
	}
	return d.changes[len(d.changes)-1].File
}

// tree shows each edit under all of its file's names, since an overlay knows nothing of links.
func (d *draft) tree() *source.Tree {
	overlay := maps.Clone(d.files)
	for _, links := range []map[string]string{d.links, d.fileLinks()} {
		for link, target := range links {
			if data, ok := d.files[target]; ok {
				overlay[link] = data
			}
		}
	}
	return d.base.With(overlay)
}

func (d *draft) fingerprint() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		_, _ = fmt.Fprintf(sum, "%q %d %s", name, len(d.files[name]), d.files[name])
	}
	return string(sum.Sum(nil))
}

func (d *draft) edits() []model.Edit {
	var edits []model.Edit
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		before, _ := d.base.ReadFile(name) // nil for a new file
		edits = append(edits, model.Edit{Path: name, Before: before, After: d.files[name]})
	}
	return edits
}

// WithoutLinks drops the edits that only repeat another under a symlink's name. An overlay needs those, and a diff or a
// write can't take them.
func WithoutLinks(tree *source.Tree, edits []model.Edit) []model.Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e model.Edit) bool { return realName(tree, e.Path) != e.Path })
}

// realName follows the symlinks in a name. The result starts with ../ if they lead out of the tree.
func realName(tree *source.Tree, name string) string {
	root, err := filepath.EvalSymlinks(tree.Dir())
	if err != nil {
		return name
	}
	full := filepath.Join(root, filepath.FromSlash(name))
	target, err := filepath.EvalSymlinks(full)
	if err != nil {
		dir, err := filepath.EvalSymlinks(filepath.Dir(full))
		if err != nil {
			return name
		}
		target = filepath.Join(dir, filepath.Base(full))
	}
	relative, err := filepath.Rel(root, target)
	if err != nil {
		return name
	}
	return filepath.ToSlash(relative)
}

func linksIn(tree *source.Tree) map[string]string {
	links := map[string]string{}
	for _, name := range tree.Files(".") {
		info, err := os.Lstat(filepath.Join(tree.Dir(), filepath.FromSlash(name)))
		if err == nil && info.Mode()&os.ModeSymlink != 0 {
			links[name] = realName(tree, name)
		}
	}
	return links
}
