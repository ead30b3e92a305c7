package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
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
	dir     string
	root    *os.Root
	onDisk  func() []string
	overlay map[string][]byte
}

// Open confines reads to dir, symlinks included.
func Open(dir string) (*Tree, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	root, err := os.OpenRoot(abs)
	if err != nil {
		return nil, fmt.Errorf("can't read the folder %s: %w", dir, WithoutPath(err))
	}
	return &Tree{dir: abs, root: root, onDisk: sync.OnceValue(func() []string { return listFiles(abs) })}, nil
}

// Close releases the folder, for this tree and all that were made from it.
func (t *Tree) Close() error { return t.root.Close() }

// Dir is the folder's absolute path.
func (t *Tree) Dir() string { return t.dir }

// Overlay returns the edited files. The caller must not change the map.
func (t *Tree) Overlay() map[string][]byte { return t.overlay }

// With returns a tree in which these files are replaced or added.
func (t *Tree) With(files map[string][]byte) *Tree {
	edited := *t
	edited.overlay = make(map[string][]byte, len(t.overlay)+len(files))
	maps.Copy(edited.overlay, t.overlay)
	maps.Copy(edited.overlay, files)
	return &edited
}

// ReadFile returns a file's bytes, which the caller must not change.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	name = path.Clean(name)
	if data, ok := t.overlay[name]; ok {
		return data, nil
	}
	data, err := t.readDisk(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, WithoutPath(err))
	}
	return data, nil
}

func (t *Tree) readDisk(name string) ([]byte, error) {
	// Stat comes first because opening a named pipe would block.
	info, err := t.root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	file, err := t.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, MaxFileSize))
	return data.Bytes(), err
}

// IsFile reports whether name is a regular file, or a link to one inside the tree.
func (t *Tree) IsFile(name string) bool {
	name = path.Clean(name)
	if _, ok := t.overlay[name]; ok {
		return true
	}
	info, err := t.root.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether name is a folder, or a link to one inside the tree.
func (t *Tree) IsDir(name string) bool {
	info, err := t.root.Stat(path.Clean(name))
	return err == nil && info.IsDir()
}

// Files lists, sorted, the files and symlinks under dir at any depth. It leaves out .git and follows no link.
func (t *Tree) Files(dir string) []string {
	prefix := path.Clean(dir) + "/"
	if prefix == "./" {
		prefix = ""
	}
	all := t.onDisk()
	start, _ := slices.BinarySearch(all, prefix)
	end := start
	for end < len(all) && strings.HasPrefix(all[end], prefix) {
		end++
	}
	files := slices.Clone(all[start:end])
	for name := range t.overlay {
		if at, found := slices.BinarySearch(files, name); !found && strings.HasPrefix(name, prefix) {
			files = slices.Insert(files, at, name)
		}
	}
	return files
}

func listFiles(dir string) []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, name)
		}
		return nil
	})
	slices.Sort(files)
	return files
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
