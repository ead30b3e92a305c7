package worktree

import (
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
)

// writeUntilKilled stops a write dead, with no cleaning up, after so many of its steps.
func writeUntilKilled(t *testing.T, dir string, edits []model.Edit, steps int) {
	t.Helper()
	root, err := os.OpenRoot(dir)
	testtool.Must(t, err)
	defer root.Close()
	step := func() {
		if steps--; steps == 0 {
			runtime.Goexit()
		}
	}
	tx := &transaction{
		root: root,
		write: func(file *os.File, data []byte) (int, error) {
			step()
			return file.Write(data)
		},
		rename: func(from, to string) error {
			defer step()
			return root.Rename(from, to)
		},
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		t.Errorf("the write ran to its end: %v", tx.run(t.Context(), edits))
	}()
	<-ended
}

func TestAKilledWriteIsUndoneUnlessItHadFinished(t *testing.T) {
	for steps := 1; steps <= writesAndRenames; steps++ {
		dir, edits := threeEdits(t)
		want := snapshot(t, dir)
		if steps == writesAndRenames {
			other, _ := threeEdits(t)
			testtool.Must(t, Write(t.Context(), other, edits))
			want = snapshot(t, other)
		}
		writeUntilKilled(t, dir, edits, steps)
		_, err := Recover(dir)
		if diff := cmp.Diff(want, snapshot(t, dir)); err != nil || diff != "" {
			t.Errorf("killed at step %d: %v\n%s", steps, err, diff)
		}
	}
}

func TestRecoveryKeepsWhatAPersonChangedSince(t *testing.T) {
	dir, edits := threeEdits(t)
	writeUntilKilled(t, dir, edits, writesAndRenames-1)
	testtool.Must(t, os.WriteFile(dir+"/a.yaml", []byte("mine"), 0o644))
	restored, err := Recover(dir)
	want := map[string]string{"a.yaml": "mine", "z/b.yaml": "b"}
	if diff := cmp.Diff(want, testtool.ReadTree(t, dir)); restored != 2 || err != nil || diff != "" {
		t.Errorf("restored %d: %v\n%s", restored, err, diff)
	}
}

func TestOnlyTheFirstReleasesCopiesAreSweptAway(t *testing.T) {
	want := map[string]string{".syncmend.yaml": "a", "z/.syncmend-baseline.json": "b"}
	dir := testtool.WriteTree(t, want)
	testtool.Must(t, os.WriteFile(dir+"/z/.syncmend-"+strings.Repeat("K7", 13), nil, 0o644))
	_, err := Recover(dir)
	if diff := cmp.Diff(want, testtool.ReadTree(t, dir)); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestAJournalInARepoCannotReachItsGitFolder(t *testing.T) {
	for _, name := range []string{".git/HEAD", "link/HEAD", "../HEAD"} {
		data, err := json.Marshal(journal{Files: []journalEntry{{Path: name, After: digest([]byte("ref"))}}})
		testtool.Must(t, err)
		dir := testtool.WriteTree(t, map[string]string{".git/HEAD": "ref", pendingJournal: string(data)})
		testtool.Must(t, os.Symlink(".git", dir+"/link"))
		before := snapshot(t, dir)
		if _, err := Recover(dir); err == nil || !cmp.Equal(before, snapshot(t, dir)) {
			t.Errorf("%s: got the error %v and the folder %v", name, err, snapshot(t, dir))
		}
	}
}

func TestARunningWriteIsNotTakenForAKilledOne(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("only Unix can lock a folder")
	}
	dir := t.TempDir()
	err := withLock(dir, func(*os.Root) error {
		_, err := Recover(dir)
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "another syncmend is writing") {
		t.Errorf("got %v", err)
	}
}
