package source

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// MaxFileSize is the largest file that is read.
const MaxFileSize = 64 << 20

// ErrTooLarge is returned for a file past MaxFileSize.
var ErrTooLarge = fmt.Errorf("larger than the file size limit of %d MiB", MaxFileSize>>20)

// Tree is a folder with an overlay of edited files. Paths are slash-separated and relative to the folder.
// A Tree never changes, and is safe for concurrent use.
type Tree struct {
	disk    *folder
	overlay map[string][]byte
	// edits is worked out on first use, and is nil if there is no overlay.
	edits func() edits
	// watcher is nil unless a Memo is at work on the tree.
	watcher *watcher
	// isLent is set when another tree's owner releases the folder.
	isLent bool
}

// Open confines reads to dir, symlinks included.
func Open(dir string) (*Tree, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	disk, err := openFolder(abs)
	if err != nil {
		return nil, fmt.Errorf("can't read the folder %s: %w", dir, WithoutPath(err))
	}
	return &Tree{disk: disk}, nil
}

// Close releases the folder, for this tree and all that were made from it.
func (t *Tree) Close() error {
	if t.isLent {
		return nil
	}
	return t.disk.close()
}

// Lend returns a tree that is alike, but whose Close does nothing.
func (t *Tree) Lend() *Tree {
	lent := *t
	lent.isLent = true
	return &lent
}

// Dir is the folder's absolute path.
func (t *Tree) Dir() string { return t.disk.dir }

// Fault returns the first read of the folder that failed by a fault of the machine, or nil.
func (t *Tree) Fault() error { return t.disk.fault.Err() }

// Overlay returns the edited files. The caller must not change the map.
func (t *Tree) Overlay() map[string][]byte { return t.overlay }

// With returns a tree in which these files are replaced or added.
func (t *Tree) With(files map[string][]byte) *Tree {
	overlay := make(map[string][]byte, len(t.overlay)+len(files))
	maps.Copy(overlay, t.overlay)
	maps.Copy(overlay, files)
	return &Tree{disk: t.disk, overlay: overlay, edits: sync.OnceValue(func() edits { return editsOf(t.disk, overlay) })}
}

// OnDisk returns the tree without its edits.
func (t *Tree) OnDisk() *Tree { return &Tree{disk: t.disk} }

// ReadFile returns a file's bytes, which the caller must not change.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	name = path.Clean(name)
	t.noteFile(name)
	if data, ok := t.overlay[name]; ok {
		return data, nil
	}
	return t.disk.read(name)
}

// Digest returns the digest of what ReadFile last gave for a file. It reads only a file that is yet to be read.
func (t *Tree) Digest(name string) (Digest, error) {
	name = path.Clean(name)
	t.noteFile(name)
	if data, ok := t.overlay[name]; ok {
		return sha256.Sum256(data), nil
	}
	return t.disk.digest(name)
}

// IsFile reports whether name is a regular file, or a link to one inside the tree.
func (t *Tree) IsFile(name string) bool {
	name = path.Clean(name)
	t.noteFile(name)
	if _, ok := t.overlay[name]; ok {
		return true
	}
	kind, err := t.disk.targetType(name)
	return err == nil && kind.IsRegular()
}

// IsDir reports whether name is a folder, or a link to one inside the tree.
func (t *Tree) IsDir(name string) bool {
	kind, err := t.disk.targetType(path.Clean(name))
	return err == nil && kind.IsDir()
}

// DiskType says whether a name on disk is a file, a folder or a link. The path to it must hold no link.
func (t *Tree) DiskType(name string) (fs.FileMode, error) { return t.disk.ownType(name) }

// DiskEntries lists a folder on disk, sorted. The caller must not change the list.
func (t *Tree) DiskEntries(dir string) ([]fs.DirEntry, error) { return t.disk.list(path.Clean(dir)) }

// Files lists, sorted, the files and symlinks under dir at any depth. It leaves out .git and follows no link.
func (t *Tree) Files(dir string) []string {
	dir = path.Clean(dir)
	t.Note(Reads{Folders: []string{dir}})
	files := slices.Clone(under(t.disk.files(), dir))
	if len(t.overlay) == 0 {
		return files
	}
	for _, name := range under(t.edits().added, dir) {
		if at, found := slices.BinarySearch(files, name); !found {
			files = slices.Insert(files, at, name)
		}
	}
	return files
}

// under returns those of the sorted names that lie in dir, at any depth.
func under(names []string, dir string) []string {
	if dir == "." || len(names) == 0 {
		return names
	}
	prefix := dir + "/"
	start, _ := slices.BinarySearch(names, prefix)
	end := start
	for end < len(names) && strings.HasPrefix(names[end], prefix) {
		end++
	}
	return names[start:end]
}

// WithoutPath drops the system call and its paths from an error, for a message that names the file as the user does.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
