package edit

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// ErrChanged is returned for a file that is no longer what the edit was made from.
var ErrChanged = errors.New("changed since it was read; run the command again")

// Write changes all of the files under dir, or none. It stops, with nothing changed, if ctx ends before the files are swapped in.
func Write(ctx context.Context, dir string, edits []model.Edit) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	defer func() { _ = root.Close() }()
	return (&transaction{root: root, write: (*os.File).Write, rename: root.Rename}).run(ctx, edits)
}

// transaction first writes every new text, and a copy of every old one, beside its file. What is left is renames,
// which need no space, in either direction.
type transaction struct {
	root   *os.Root
	write  func(*os.File, []byte) (int, error)
	rename func(from, to string) error
	// litter is what to remove at the end, and folders what to remove unless it succeeded.
	litter, folders []string
}

type staged struct {
	edit          model.Edit
	after, before string
}

func (t *transaction) run(ctx context.Context, edits []model.Edit) (err error) {
	defer func() {
		if err != nil {
			t.litter = slices.Concat(t.folders, t.litter)
		}
		for _, name := range slices.Backward(t.litter) {
			_ = t.root.Remove(name) // most have been renamed away
		}
	}()
	files := make([]staged, len(edits))
	for i, e := range edits {
		if files[i], err = t.stage(e); err != nil {
			return fmt.Errorf("nothing was written: %s: %w", e.Path, source.WithoutPath(err))
		}
	}
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	for i, file := range files {
		if _, err = t.check(file.edit); err == nil {
			err = t.rename(file.after, file.edit.Path)
		}
		if err != nil {
			return errors.Join(fmt.Errorf("nothing was written: %s: %w", file.edit.Path, source.WithoutPath(err)), t.undo(files[:i]))
		}
	}
	return nil
}

// check returns the file's state if it is still as it was read, and nil for a new file.
func (t *transaction) check(e model.Edit) (fs.FileInfo, error) {
	info, err := t.root.Lstat(e.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && e.Before == nil:
		return nil, nil
	case errors.Is(err, fs.ErrNotExist), err == nil && e.Before == nil:
		return nil, ErrChanged
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Mode().Perm()&0o200 == 0:
		return nil, errors.New("the file is read-only")
	}
	now, err := t.root.ReadFile(e.Path)
	if err == nil && !bytes.Equal(now, e.Before) {
		err = ErrChanged
	}
	return info, err
}

func (t *transaction) stage(e model.Edit) (staged, error) {
	file := staged{edit: e}
	info, err := t.check(e)
	if err != nil {
		return file, err
	}
	if err := t.makeFolder(path.Dir(e.Path)); err != nil {
		return file, err
	}
	if file.after, err = t.temporary(e.Path, e.After, info); err == nil && info != nil {
		file.before, err = t.temporary(e.Path, e.Before, info)
	}
	return file, err
}

func (t *transaction) makeFolder(dir string) error {
	info, err := t.root.Stat(dir)
	if err == nil && info.Mode().Perm()&0o200 == 0 {
		return errors.New("its folder is read-only")
	}
	if !errors.Is(err, fs.ErrNotExist) || dir == "." {
		return err
	}
	if err := t.makeFolder(path.Dir(dir)); err != nil {
		return err
	}
	t.folders = append(t.folders, dir)
	return t.root.Mkdir(dir, 0o755)
}

// temporary writes data beside a file, with the mode and owner of the file that it is to replace, if any.
func (t *transaction) temporary(beside string, data []byte, like fs.FileInfo) (string, error) {
	name := path.Join(path.Dir(beside), ".syncmend-"+rand.Text())
	mode := fs.FileMode(0o644)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := t.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	t.litter = append(t.litter, name)
	if _, err = t.write(file, data); err == nil && like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode())
	}
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return name, err
}

func (t *transaction) undo(done []staged) error {
	var failures []error
	for _, file := range done {
		var err error
		if file.before == "" {
			err = t.root.Remove(file.edit.Path)
		} else {
			err = t.root.Rename(file.before, file.edit.Path)
		}
		if err != nil {
			t.litter = slices.DeleteFunc(t.litter, func(name string) bool { return name == file.before })
			failures = append(failures, fmt.Errorf("but %s could not be put back: %w", file.edit.Path, err))
		}
	}
	return errors.Join(failures...)
}
