package remote

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A budget counts files against the limits on a tree.
type budget struct {
	limits limits
	files  int
	size   int64
}

func (b *budget) spend(size int64) error {
	if b.files++; b.files > b.limits.files {
		return fmt.Errorf("more than the limit of %d files", b.limits.files)
	}
	if size > b.limits.tree-b.size {
		return fmt.Errorf("unpacked, it is %w", tooLarge(b.limits.tree))
	}
	b.size += size
	return nil
}

// A treeWriter writes untrusted files under one folder and nowhere else.
type treeWriter struct {
	root *os.Root
	// links are made last, so that no file is written through one.
	links [][2]string
}

func writeTree(dir string, fill func(*treeWriter) error) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	w := &treeWriter{root: root}
	if err := fill(w); err != nil {
		return err
	}
	// A link that can't be made, leads nowhere or leads out of the folder is left out, and reads as a missing file.
	var made []string
	for _, link := range w.links {
		if root.MkdirAll(path.Dir(link[0]), 0o700) == nil && root.Symlink(link[1], link[0]) == nil {
			made = append(made, link[0])
		}
	}
	for _, name := range made {
		if _, err := root.Stat(name); err != nil {
			_ = root.Remove(name)
		}
	}
	return nil
}

// accepts passes over a .git folder, which would make the tree a repository with settings of the sender's choosing.
func accepts(name string) (bool, error) {
	if !filepath.IsLocal(name) {
		return false, fmt.Errorf("the path %q leads out of the folder", name)
	}
	return !slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git"), nil
}

func (w *treeWriter) file(name string, content io.Reader) error {
	if ok, err := accepts(name); !ok {
		return err
	}
	if err := w.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := w.root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}

func (w *treeWriter) link(name, target string) error {
	ok, err := accepts(name)
	if ok {
		w.links = append(w.links, [2]string{name, target})
	}
	return err
}

// unpack extracts a tar file. A chart's files lie under one top folder, which dropTop removes.
func (f *Fetcher) unpack(ctx context.Context, archive, dir string, dropTop bool) error {
	return writeTree(dir, func(w *treeWriter) error {
		return f.walkArchive(ctx, archive, func(header *tar.Header, content io.Reader) error {
			name := path.Clean(header.Name)
			if _, below, ok := strings.Cut(name, "/"); ok && dropTop {
				name = below
			}
			switch header.Typeflag {
			case tar.TypeReg:
				return w.file(name, content)
			case tar.TypeSymlink:
				return w.link(name, header.Linkname)
			}
			return nil
		})
	})
}

// checkChart keeps a login page or a cut-off download from being cached for good as a chart.
func (f *Fetcher) checkChart(ctx context.Context, archive string) error {
	found := false
	err := f.walkArchive(ctx, archive, func(header *tar.Header, _ io.Reader) error {
		found = found || path.Base(strings.ReplaceAll(header.Name, `\`, "/")) == "Chart.yaml"
		return nil
	})
	if err == nil && !found {
		return errors.New("the archive holds no Chart.yaml")
	}
	return err
}

func (f *Fetcher) walkArchive(ctx context.Context, archive string, visit func(*tar.Header, io.Reader) error) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var stream io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if stream, err = gzip.NewReader(buffered); err != nil {
			return fmt.Errorf("not a whole archive: %w", err)
		}
	}
	reader, spent := tar.NewReader(stream), budget{limits: f.limits}
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("not a whole archive: %w", err)
		}
		if err := cmp.Or(ctx.Err(), spent.spend(header.Size)); err != nil {
			return err
		}
		if err := visit(header, reader); err != nil {
			return err
		}
	}
}
