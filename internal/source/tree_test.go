package source_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/source"
)

func open(t *testing.T, dir string) *source.Tree {
	t.Helper()
	tree, err := source.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

func TestNothingOutsideTheFolderIsRead(t *testing.T) {
	outer := testtool.WriteTree(t, map[string]string{"secret": "no", "repo/a.yaml": "yes"})
	for name, target := range map[string]string{"out": "../secret", "absolute": filepath.Join(outer, "secret"), "loop": "loop", "in": "a.yaml"} {
		if err := os.Symlink(target, filepath.Join(outer, "repo", name)); err != nil {
			t.Skip("no symlinks here:", err)
		}
	}
	tree := open(t, filepath.Join(outer, "repo"))
	for _, name := range []string{"out", "absolute", "loop", "../secret"} {
		if data, err := tree.ReadFile(name); err == nil {
			t.Errorf("%s was read: %q", name, data)
		}
	}
	if data, err := tree.ReadFile("in"); string(data) != "yes" {
		t.Errorf("a link inside the folder gives %q, %v", data, err)
	}
}

func TestAnOverlayLeavesItsBaseAlone(t *testing.T) {
	base := open(t, testtool.WriteTree(t, map[string]string{"a/1": "old", "a/3": "", "ab": "", ".git/HEAD": ""}))
	edited := base.With(map[string][]byte{"a/1": []byte("new"), "a/2": {}})
	old, _ := base.ReadFile("a/1")
	fresh, _ := edited.ReadFile("a/1")
	if string(old) != "old" || string(fresh) != "new" {
		t.Errorf("the base reads %q and the overlay %q", old, fresh)
	}
	if got := edited.Files("a"); !slices.Equal(got, []string{"a/1", "a/2", "a/3"}) {
		t.Errorf("the overlay lists %v", got)
	}
	if got := base.Files("."); !slices.Equal(got, []string{"a/1", "a/3", "ab"}) {
		t.Errorf("the base lists %v", got)
	}
}

func TestAFilePastTheLimitIsRefused(t *testing.T) {
	dir := testtool.WriteTree(t, map[string]string{"big": ""})
	if err := os.Truncate(filepath.Join(dir, "big"), source.MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := open(t, dir).ReadFile("big"); !errors.Is(err, source.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
