package source

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/syncmend/syncmend/internal/source/machine"
)

// Digest is the SHA-256 of a file's content.
type Digest = [sha256.Size]byte

// folder is the part of a Tree that is on disk. It remembers its listings, and the digest of each file that was read.
type folder struct {
	dir  string
	root *os.Root
	// handle is the folder itself, opened.
	handle *os.File
	files  func() []string
	fault  machine.Latch

	listings sync.Map // of a folder's name to its []fs.DirEntry
	digests  sync.Map // of a file's name to its Digest
}

func openFolder(dir string) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	handle, err := root.Open(".")
	if err != nil {
		_ = root.Close()
		return nil, err
	}
	f := &folder{dir: dir, root: root, handle: handle}
	f.files = sync.OnceValue(func() []string {
		files := f.walk(".", nil)
		slices.Sort(files)
		return files
	})
	return f, nil
}

func (f *folder) close() error { return errors.Join(f.handle.Close(), f.root.Close()) }

// explain names the file in an error, and notes the error if it is the machine's.
func (f *folder) explain(name string, err error) error {
	err = fmt.Errorf("%s: %w", name, WithoutPath(err))
	f.fault.Note(err)
	return err
}

func (f *folder) read(name string) ([]byte, error) {
	data, err := f.readDirectly(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		data, err = f.readThroughRoot(name)
	}
	if err != nil {
		return nil, f.explain(name, err)
	}
	f.digests.Store(name, sha256.Sum256(data))
	return data, nil
}

func (f *folder) readThroughRoot(name string) ([]byte, error) {
	// Stat comes first because opening a named pipe would block.
	info, err := f.root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	file, err := f.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, MaxFileSize))
	return data.Bytes(), err
}

func (f *folder) digest(name string) (Digest, error) {
	if known, ok := f.digests.Load(name); ok {
		return known.(Digest), nil
	}
	data, err := f.read(name)
	return sha256.Sum256(data), err
}

func (f *folder) list(dir string) ([]fs.DirEntry, error) {
	if known, ok := f.listings.Load(dir); ok {
		return known.([]fs.DirEntry), nil
	}
	opened, err := f.openFolderDirectly(dir)
	if err != nil {
		opened, err = f.root.Open(dir + "/.") // the dot keeps a named pipe from being opened
	}
	if err != nil {
		return nil, f.explain(dir, err)
	}
	defer func() { _ = opened.Close() }()
	entries, err := opened.ReadDir(-1)
	if err != nil {
		return nil, f.explain(dir, err)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	f.listings.Store(dir, entries)
	return entries, nil
}

// listedType answers from a listing that is at hand. A name that it lacks may still exist, in another case of letters.
func (f *folder) listedType(name string) (fs.FileMode, bool) {
	known, _ := f.listings.Load(path.Dir(name))
	entries, _ := known.([]fs.DirEntry)
	at, found := slices.BinarySearchFunc(entries, path.Base(name), func(entry fs.DirEntry, base string) int {
		return strings.Compare(entry.Name(), base)
	})
	if !found {
		return 0, false
	}
	return entries[at].Type(), true
}

func (f *folder) ownType(name string) (fs.FileMode, error) {
	if listed, ok := f.listedType(name); ok {
		return listed, nil
	}
	info, err := os.Lstat(filepath.Join(f.dir, filepath.FromSlash(name)))
	if err != nil {
		return 0, f.explain(name, err)
	}
	return info.Mode().Type(), nil
}

// targetType follows links.
func (f *folder) targetType(name string) (fs.FileMode, error) {
	if listed, ok := f.listedType(name); ok && listed != fs.ModeSymlink {
		return listed, nil
	}
	info, err := f.root.Stat(name)
	if err != nil {
		return 0, f.explain(name, err)
	}
	return info.Mode().Type(), nil
}

func (f *folder) walk(dir string, files []string) []string {
	entries, _ := f.list(dir) // Whatever renders the folder reports it.
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case !entry.IsDir():
			files = append(files, name)
		case entry.Name() != ".git":
			files = f.walk(name, files)
		}
	}
	return files
}
