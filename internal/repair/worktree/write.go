package worktree

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

var (
	errChanged    = errors.New("changed since it was read; run the command again")
	errNotRegular = errors.New("not a regular file")
)

// Write changes all of the files under dir, or none. If ctx ends before the first file is swapped in, it is none.
func Write(ctx context.Context, dir string, edits []model.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	err := withLock(dir, func(root *os.Root) error {
		if _, err := recoverJournal(root); err != nil {
			return err
		}
		return (&transaction{root: root, write: (*os.File).Write, rename: root.Rename}).run(ctx, edits)
	})
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	return nil
}

// transaction first writes every new text, and a copy of every old one, beside its file. What is left is renames,
// which need no space, in either direction.
type transaction struct {
	root   *os.Root
	write  func(*os.File, []byte) (int, error)
	rename func(from, to string) error
}

func (t *transaction) run(ctx context.Context, edits []model.Edit) error {
	// After this check, a file that holds its new text is one that we swapped in.
	for _, edit := range edits {
		if _, err := t.check(edit); err != nil {
			return fileError(edit.Path, err)
		}
	}
	j := newJournal(t.root, edits)
	data, _ := json.Marshal(j) // plain strings always marshal
	if err := t.create(pendingJournal, data, nil); err != nil {
		return fileError(pendingJournal, err)
	}
	if err := t.apply(ctx, j, edits); err != nil {
		if _, undoErr := j.rollBack(t.root); undoErr != nil {
			return fmt.Errorf("%w\nbut %w", err, undoErr)
		}
		return err
	}
	// The edits are final. What can't be removed now is left to the next write.
	_ = j.clear(t.root, finishedJournal)
	return nil
}

func (t *transaction) apply(ctx context.Context, j journal, edits []model.Edit) error {
	for i, edit := range edits {
		if err := t.stage(edit, j.copyOf(i, "new"), j.copyOf(i, "old")); err != nil {
			return fileError(edit.Path, err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for i, edit := range edits {
		if _, err := t.check(edit); err != nil {
			return fileError(edit.Path, err)
		}
		if err := t.rename(j.copyOf(i, "new"), edit.Path); err != nil {
			return fileError(edit.Path, err)
		}
	}
	return t.rename(pendingJournal, finishedJournal)
}

// check returns the file's state if it is still as it was read, and nil for a new file.
func (t *transaction) check(edit model.Edit) (fs.FileInfo, error) {
	info, err := t.root.Lstat(edit.Path)
	isNew := edit.Before == nil
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !missing:
		return nil, err
	case missing != isNew:
		return nil, errChanged
	case isNew:
		return nil, nil
	case !info.Mode().IsRegular():
		return nil, errNotRegular
	case isReadOnly(info):
		return nil, errors.New("the file is read-only")
	}
	now, err := t.root.ReadFile(edit.Path)
	if err == nil && !bytes.Equal(now, edit.Before) {
		err = errChanged
	}
	return info, err
}

func (t *transaction) stage(edit model.Edit, newCopy, oldCopy string) error {
	info, err := t.check(edit)
	if err != nil {
		return err
	}
	if err := t.makeFolder(path.Dir(edit.Path)); err != nil {
		return err
	}
	if err := t.create(newCopy, edit.After, info); err != nil || info == nil {
		return err
	}
	return t.create(oldCopy, edit.Before, info)
}

func (t *transaction) makeFolder(dir string) error {
	info, err := t.root.Stat(dir)
	if err == nil && isReadOnly(info) {
		return errors.New("its folder is read-only")
	}
	if !errors.Is(err, fs.ErrNotExist) || dir == "." {
		return err
	}
	if err := t.makeFolder(path.Dir(dir)); err != nil {
		return err
	}
	return t.root.Mkdir(dir, 0o755)
}

// create writes a new file, with the mode and owner of the file that it is to replace, if any.
func (t *transaction) create(name string, data []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o644)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := t.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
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
	if err != nil {
		_ = t.root.Remove(name)
	}
	return err
}

func isReadOnly(info fs.FileInfo) bool { return info.Mode().Perm()&0o200 == 0 }

func fileError(name string, err error) error {
	return fmt.Errorf("%s: %w", name, source.WithoutPath(err))
}
