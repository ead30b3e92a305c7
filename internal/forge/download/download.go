package download

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/source"
)

const (
	// MaxFiles is the most files that a commit may have.
	MaxFiles = 200_000
	// MaxBlobFetches is the most files that are fetched one by one, since each costs a call of the hourly allowance.
	MaxBlobFetches = 500
	// headerRoom is allowed in an archive for each file's header, folders and padding.
	headerRoom = 16 << 10
)

// ErrRefused marks a commit that no retry will make fit.
var ErrRefused = errors.New("the commit can't be checked out")

// Source is a repository on GitHub.
type Source interface {
	Files(ctx context.Context, commit string) (map[string]forge.File, error)
	Blob(ctx context.Context, sha string) ([]byte, error)
	Archive(ctx context.Context, commit string) (io.ReadCloser, error)
}

// writer fills one folder.
type writer struct {
	root *os.Root
	// wanted holds the files that are still to be written.
	wanted map[string]forge.File
	// links are made last, so that no file is written through one.
	links map[string]string
}

// write fills the empty folder dir, and returns the size of its files.
func write(ctx context.Context, from Source, commit, dir string, maxBytes int64) (int64, error) {
	files, err := from.Files(ctx, commit)
	if err != nil {
		return 0, err
	}
	size, err := measure(files, maxBytes)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	w := &writer{root: root, wanted: maps.Clone(files), links: map[string]string{}}
	if err := w.placeUnread(); err != nil {
		return 0, err
	}
	archiveErr := w.unpack(ctx, from, commit, 2*size+int64(len(files)+1)*headerRoom)
	switch {
	case len(w.wanted) <= MaxBlobFetches:
	case archiveErr != nil:
		return 0, fmt.Errorf("can't download the archive of %s: %w", commit, archiveErr)
	default:
		return 0, fmt.Errorf("%w: .gitattributes drops or rewrites %d files in GitHub's archive, more than the limit of %d",
			ErrRefused, len(w.wanted), MaxBlobFetches)
	}
	for _, name := range slices.Sorted(maps.Keys(w.wanted)) {
		data, err := from.Blob(ctx, w.wanted[name].SHA)
		if err == nil {
			err = w.put(name, data)
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", name, err)
		}
	}
	return size, w.link()
}

func measure(files map[string]forge.File, maxBytes int64) (size int64, err error) {
	if len(files) > MaxFiles {
		return 0, fmt.Errorf("it has %d files, more than the limit of %d", len(files), MaxFiles)
	}
	for name, file := range files {
		// Git refuses these too. A .git folder would be taken for the checkout's own.
		if !fs.ValidPath(name) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
			return 0, fmt.Errorf("it has a file named %q", name)
		}
		size += int64(file.Size)
	}
	if size > maxBytes {
		return 0, fmt.Errorf("its files take %d MiB, more than the limit of %d MiB", size>>20, maxBytes>>20)
	}
	return size, nil
}

// placeUnread makes what no render can read: a submodule's empty folder, and a hole the size of a file past the limit.
func (w *writer) placeUnread() error {
	for name, file := range w.wanted {
		var err error
		switch {
		case file.Mode == forge.ModeSubmodule:
			delete(w.wanted, name)
			err = w.root.MkdirAll(name, 0o700)
		case file.Size > source.MaxFileSize:
			err = w.create(name, func(out *os.File) error { return out.Truncate(int64(file.Size)) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unpack takes from the archive those files that are as the commit has them.
func (w *writer) unpack(ctx context.Context, from Source, commit string, limit int64) error {
	body, err := from.Archive(ctx, commit)
	if err != nil {
		return err
	}
	defer body.Close()
	plain, err := gzip.NewReader(body)
	if err != nil {
		return err
	}
	archive := tar.NewReader(io.LimitReader(plain, limit))
	for len(w.wanted) > 0 {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = w.offer(header, archive)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) offer(header *tar.Header, body io.Reader) error {
	_, name, _ := strings.Cut(header.Name, "/") // all is under one top folder
	file, ok := w.wanted[name]
	if !ok || header.Size > 2*int64(file.Size) {
		return nil
	}
	data := []byte(header.Linkname)
	if header.Typeflag != tar.TypeSymlink {
		data = make([]byte, header.Size)
		if _, err := io.ReadFull(body, data); err != nil {
			return err
		}
	}
	if len(data) > file.Size {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) // eol=crlf may cover every file of a repo
	}
	if forge.BlobSHA(data) != file.SHA {
		return nil
	}
	return w.put(name, data)
}

func (w *writer) put(name string, data []byte) error {
	if w.wanted[name].Mode == forge.ModeSymlink {
		w.links[name] = string(data)
		delete(w.wanted, name)
		return nil
	}
	return w.create(name, func(out *os.File) error {
		_, err := out.Write(data)
		return err
	})
}

func (w *writer) create(name string, fill func(*os.File) error) error {
	if err := w.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	out, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(out), out.Close()); err != nil {
		return err
	}
	delete(w.wanted, name)
	return nil
}

func (w *writer) link() error {
	for name, target := range w.links {
		if err := w.root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := w.root.Symlink(target, name); err != nil {
			return err
		}
	}
	return nil
}
