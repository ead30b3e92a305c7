package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
)

// snapshot lists every entry under dir with its mode and content.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries := map[string]string{}
	testtool.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		testtool.Must(t, err)
		info, err := entry.Info()
		data, _ := os.ReadFile(filepath.Join(dir, name))
		entries[name] = info.Mode().String() + " " + string(data)
		return err
	}))
	return entries
}

func threeEdits(t *testing.T) (string, []model.Edit) {
	t.Helper()
	dir := testtool.WriteTree(t, map[string]string{"a.yaml": "a", "z/b.yaml": "b"})
	testtool.Must(t, os.Chmod(filepath.Join(dir, "a.yaml"), 0o770))
	return dir, []model.Edit{
		{Path: "a.yaml", Before: []byte("a"), After: []byte("A")},
		{Path: "new/deep/n.yaml", After: []byte("N")},
		{Path: "z/b.yaml", Before: []byte("b"), After: []byte("B")},
	}
}

func TestWriteKeepsModesAndLeavesNothingElse(t *testing.T) {
	dir, edits := threeEdits(t)
	testtool.Must(t, Write(t.Context(), dir, edits))
	got := snapshot(t, dir)
	if got["a.yaml"] != "-rwxrwx--- A" || !strings.HasSuffix(got["new/deep/n.yaml"], " N") || !strings.HasSuffix(got["z/b.yaml"], " B") || len(got) != 7 {
		t.Errorf("the folder holds %v", got)
	}
}

func TestWriteChangesNothingIfOneFileCannotBeWritten(t *testing.T) {
	for want, spoil := range map[string]func(dir string) error{
		"z/b.yaml: the file is read-only": func(dir string) error { return os.Chmod(dir+"/z/b.yaml", 0o444) },
		"z/b.yaml: changed since":         func(dir string) error { return os.WriteFile(dir+"/z/b.yaml", []byte("c"), 0o644) },
		"b.yaml: changed since":           func(dir string) error { return os.Remove(dir + "/z/b.yaml") },
		"n.yaml: changed since":           func(dir string) error { return os.MkdirAll(dir+"/new/deep/n.yaml", 0o755) },
		"escapes":                         func(dir string) error { return os.Symlink(t.TempDir(), dir+"/new") },
	} {
		dir, edits := threeEdits(t)
		testtool.Must(t, spoil(dir))
		before := snapshot(t, dir)
		if err := Write(t.Context(), dir, edits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
		if diff := cmp.Diff(before, snapshot(t, dir)); diff != "" {
			t.Errorf("%s: the folder changed:\n%s", want, diff)
		}
	}
}

// writesAndRenames counts the steps of threeEdits: the journal, five copies, three swaps and the end.
const writesAndRenames = 1 + 5 + 3 + 1

func TestWriteUndoesItselfWhereverTheDiskFills(t *testing.T) {

	for failing := range writesAndRenames {
		dir, edits := threeEdits(t)
		before := snapshot(t, dir)
		root, err := os.OpenRoot(dir)
		testtool.Must(t, err)
		calls := 0
		isFull := func() bool { calls++; return calls > failing }
		tx := &transaction{root: root,
			write: func(file *os.File, data []byte) (int, error) {
				if isFull() {
					return 0, syscall.ENOSPC
				}
				return file.Write(data)
			},
			rename: func(from, to string) error {
				if isFull() {
					return syscall.ENOSPC
				}
				return root.Rename(from, to)
			}}
		if err := tx.run(t.Context(), edits); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("call %d: got the error %v", failing, err)
		}
		testtool.Must(t, root.Close())
		if diff := cmp.Diff(before, snapshot(t, dir)); diff != "" {
			t.Errorf("call %d: the folder changed:\n%s", failing, diff)
		}
	}
}

func TestCancelledWriteChangesNothing(t *testing.T) {
	dir, edits := threeEdits(t)
	before := snapshot(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Write(ctx, dir, edits); !errors.Is(err, context.Canceled) || !cmp.Equal(before, snapshot(t, dir)) {
		t.Errorf("got the error %v and the folder %v", err, snapshot(t, dir))
	}
}
