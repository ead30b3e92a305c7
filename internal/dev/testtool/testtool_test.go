package testtool

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestHelmIsChosenByVersion(t *testing.T) {
	dir := WriteTree(t, map[string]string{"old/helm": "#!/bin/sh\necho v3.19.0", "new/helm": "#!/bin/sh\necho v4.2.0"})
	folders := []string{filepath.Join(dir, "old"), filepath.Join(dir, "new")}
	for _, folder := range folders {
		Must(t, os.Chmod(filepath.Join(folder, "helm"), 0o755))
	}
	for name, folder := range map[string]string{"helm3": folders[0], "helm": folders[1]} {
		if got, _ := describe(name).find(name, folders); filepath.Dir(got) != folder {
			t.Errorf("%s is %q, want it in %s", name, got, folder)
		}
	}
}

func TestAFailedInstallIsTriedAgainAndAGoodOneIsKept(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	calls := 0
	for _, outcome := range []error{errors.New("no network"), nil, nil} {
		_, err := once("tool", func(dir string) error {
			calls++
			return errors.Join(os.Mkdir(dir, 0o755), outcome)
		})
		if !errors.Is(err, outcome) {
			t.Fatalf("got %v, want %v", err, outcome)
		}
	}
	if calls != 2 {
		t.Errorf("installed %d times, want 2", calls)
	}
}

func TestSourceStateIgnoresOnlyTests(t *testing.T) {
	state := func(files map[string]string) string {
		state, err := sourceState(WriteTree(t, files))
		Must(t, err)
		return state
	}
	base := state(map[string]string{"a/a.go": "1"})
	if state(map[string]string{"a/a.go": "1", "a/a_test.go": "1", "a/testdata/x": "1"}) != base {
		t.Error("a test changed the state")
	}
	if state(map[string]string{"a/a.go": "1", "a/page.html": "1"}) == base {
		t.Error("a file that may be embedded left the state unchanged")
	}
}
