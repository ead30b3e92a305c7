package action

import (
	"context"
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

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/source"
)

// maxRestored keeps a check within the 1,000 calls an hour that a workflow's token has.
const maxRestored = 600

// copyAt fills dir with the checkout as it would be at an earlier commit. A checkout is shallow, so the files that
// differ come from GitHub. Whatever earlier steps have added to the checkout is copied too, so that both scans see it.
func (j *job) copyAt(ctx context.Context, commit, dir string) error {
	now, err := j.bot.Forge.Files(ctx, j.bot.Commit)
	if err != nil {
		return err
	}
	then, err := j.bot.Forge.Files(ctx, commit)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	unchanged := func(name string) bool { return now[name] == then[name] }
	if err := copyCheckout(j.top, j.bot.Folder, root, unchanged); err != nil {
		return err
	}
	maps.DeleteFunc(then, func(name string, file forge.File) bool {
		inside := j.bot.Folder == "." || strings.HasPrefix(name, j.bot.Folder+"/")
		return !inside || unchanged(name) || file.Mode == forge.ModeSubmodule || file.Size > source.MaxFileSize
	})
	if len(then) > maxRestored {
		return fmt.Errorf("the pull request changes or deletes %d files, more than the limit of %d", len(then), maxRestored)
	}
	for _, name := range slices.Sorted(maps.Keys(then)) {
		data, err := j.bot.Forge.Blob(ctx, then[name].SHA)
		if err != nil {
			return err
		}
		if err := restore(root, name, then[name].Mode, data); err != nil {
			return err
		}
	}
	return nil
}

func restore(root *os.Root, name, mode string, data []byte) error {
	// What was a file may since have become a folder.
	if err := errors.Join(root.RemoveAll(name), root.MkdirAll(path.Dir(name), 0o755)); err != nil {
		return err
	}
	if mode == forge.ModeSymlink {
		return root.Symlink(string(data), name)
	}
	return root.WriteFile(name, data, 0o644)
}

func copyCheckout(top, folder string, into *os.Root, wanted func(name string) bool) error {
	files := os.DirFS(top)
	return fs.WalkDir(files, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".git" && entry.IsDir():
			// A pointer gives the copy the same remotes and revisions.
			if err := into.WriteFile(name, []byte("gitdir: "+filepath.Join(top, name)+"\n"), 0o644); err != nil {
				return err
			}
			return fs.SkipDir
		case entry.IsDir(), !wanted(name):
			return nil
		}
		if err := into.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		return copyEntry(files, into, name, entry.Type())
	})
}

func copyEntry(from fs.FS, into *os.Root, name string, kind fs.FileMode) error {
	if kind == fs.ModeSymlink {
		target, err := fs.ReadLink(from, name)
		if err != nil {
			return err
		}
		return into.Symlink(target, name)
	}
	if !kind.IsRegular() {
		return nil
	}
	in, err := from.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := into.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
