package action_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func TestBothSidesOfACheckShareRendersAndNoSecretIsCarriedOver(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {mode: hunter2}\n"
	w := newWorld(t, app("shop", hook), app("blog", hook), app("vault", hook), files{"vault/db.yaml": secret})
	commit, carried := w.propose(files{"shop/job.yaml": deadlockedHook}), t.TempDir()
	rendersIn := func(dir string) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Values(testtool.ReadTree(t, dir))), func(text string) bool {
			return !strings.Contains(text, `"kind":"Job"`)
		})
	}
	hasSecret := func(text string) bool { return strings.Contains(text, "hunter2") }

	// The second job finds what the first has left.
	for range 2 {
		job := w.check(commit, "INPUT_RENDER_CACHE="+carried).ends(1, "hook-deadlock")
		if shared := rendersIn(carried); len(shared) != 3 || slices.ContainsFunc(shared, hasSecret) {
			t.Errorf("want blog once and shop twice in the carried folder, got %q", shared)
		}
		if private := rendersIn(filepath.Join(job.temp, "syncmend-private")); len(private) != 1 || !hasSecret(private[0]) {
			t.Errorf("want vault once in the job's own folder, got %q", private)
		}
	}

	job := w.check(commit, "INPUT_RENDER_CACHE=off").ends(1, "hook-deadlock")
	if kept := rendersIn(job.temp); len(kept) > 0 {
		t.Errorf("with the cache off, these were kept: %q", kept)
	}
}
