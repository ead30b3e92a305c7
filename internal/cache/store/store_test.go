package store

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func keyOf(name any) Key { return sha256.Sum256(fmt.Append(nil, name)) }

func valuesOf(s *Store, key Key) []string {
	var values []string
	s.Find(key, func(value []byte) bool {
		values = append(values, string(value))
		return false
	})
	slices.Sort(values)
	return values
}

func age(t *testing.T, s *Store, by time.Duration) {
	for _, file := range s.files() {
		then := file.ModTime().Add(-by)
		testtool.Must(t, os.Chtimes(filepath.Join(file.folder, file.Name()), then, then))
	}
}

func TestAValueIsFoundOnlyByItsKeyRepoAndBuild(t *testing.T) {
	dir := t.TempDir()
	Open(Options{Dir: dir, Repo: "shop"}).Add(keyOf(1), []byte("value"))
	same, otherBuild := Open(Options{Dir: dir, Repo: "shop"}), Open(Options{Dir: dir, Repo: "shop"})
	otherBuild.build = []byte("other")
	if got := valuesOf(same, keyOf(1)); !slices.Equal(got, []string{"value"}) {
		t.Errorf("found %q", got)
	}
	otherRepo := Open(Options{Dir: dir, Repo: "bank"})
	if got := slices.Concat(valuesOf(same, keyOf(2)), valuesOf(otherBuild, keyOf(1)), valuesOf(otherRepo, keyOf(1))); len(got) > 0 {
		t.Errorf("others found %q", got)
	}
}

func TestBuildsAreToldApartWithOrWithoutABuildID(t *testing.T) {
	withID := func(last string) string {
		return "Go\x00\x00" + strings.Repeat("aaaaaaaaaaaaaaaaaaaa/", 3) + strings.Repeat(last, 20)
	}
	padding := strings.Repeat("x", 2*headSize)
	identities := map[string]bool{}
	for _, executable := range []string{withID("b"), withID("c"), padding + "1", padding + "2"} {
		identity, err := identify(strings.NewReader(executable))
		testtool.Must(t, err)
		identities[string(identity)] = true
	}
	if len(identities) != 4 {
		t.Errorf("4 builds have %d identities", len(identities))
	}
}

func TestAKeyKeepsItsMostRecentlyUsedValues(t *testing.T) {
	s := Open(Options{Dir: t.TempDir()})
	for _, value := range []string{"main", "a", "b", "c", "d", "e"} {
		s.Add(keyOf(1), []byte(value))
		age(t, s, time.Hour)
		s.Find(keyOf(1), func(value []byte) bool { return string(value) == "main" })
	}
	if got := valuesOf(s, keyOf(1)); !slices.Equal(got, []string{"c", "d", "e", "main"}) {
		t.Errorf("kept %q", got)
	}
}

func TestDamageIsOnlyAMiss(t *testing.T) {
	for name, damage := range map[string]func(file, other string, data []byte) error{
		"emptied":   func(file, _ string, _ []byte) error { return os.Truncate(file, 0) },
		"cut short": func(file, _ string, data []byte) error { return os.Truncate(file, int64(len(data)-1)) },
		"changed":   func(file, _ string, data []byte) error { return os.WriteFile(file, bytes.ToUpper(data), 0o600) },
		"swapped":   func(file, other string, _ []byte) error { return os.Rename(other, file) },
		"a folder": func(file, _ string, _ []byte) error {
			testtool.Must(t, os.Remove(file))
			return os.MkdirAll(filepath.Join(file, "inner"), 0o700)
		},
		"its folder is a file": func(file, _ string, _ []byte) error {
			testtool.Must(t, os.RemoveAll(filepath.Dir(file)))
			return os.WriteFile(filepath.Dir(file), nil, 0o600)
		},
	} {
		s := Open(Options{Dir: t.TempDir()})
		s.Add(keyOf(1), []byte("value"))
		s.Add(keyOf(2), []byte("other"))
		file := filepath.Join(s.folder, s.names(keyOf(1))[0])
		data, _ := os.ReadFile(file)
		testtool.Must(t, damage(file, filepath.Join(s.folder, s.names(keyOf(2))[0]), data))
		missed := valuesOf(s, keyOf(1))
		s.Add(keyOf(1), []byte("again"))
		if got := valuesOf(s, keyOf(1)); missed != nil || !slices.Equal(got, []string{"again"}) {
			t.Errorf("%s: found %q, and then %q", name, missed, got)
		}
	}
}

func TestWritersAndSweepsNeverShowHalfAValue(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for _, letter := range []string{"a", "b", "c"} {
		group.Go(func() {
			for range 30 {
				s := Open(Options{Dir: dir, MaxSize: 300_000})
				s.Add(keyOf(1), bytes.Repeat([]byte(letter), 100_000))
				for _, value := range valuesOf(s, keyOf(1)) {
					if strings.Count(value, value[:1]) != 100_000 {
						t.Errorf("a value of %d bytes is mixed or cut", len(value))
					}
				}
				s.Close()
			}
		})
	}
	group.Wait()
}

func TestTheStoreStaysUnderItsLimitAndForgetsWhatIsUnused(t *testing.T) {
	const limit = 64 * blockSize
	dir := t.TempDir()
	var s *Store
	for run := range 40 {
		s = Open(Options{Dir: dir, Repo: fmt.Sprint(run % 3), MaxSize: limit})
		age(t, s, time.Minute)
		for i := range 5 {
			s.Add(keyOf([]int{run, i}), []byte("value"))
		}
		s.Close()
		if size := len(s.files()) * blockSize; size > limit || valuesOf(s, keyOf([]int{run, 0})) == nil {
			t.Fatalf("after run %d the store has %d bytes, or lacks the newest value", run, size)
		}
	}
	age(t, s, unusedLife)
	testtool.Must(t, os.Chtimes(filepath.Join(s.root, sweptFile), time.Time{}, time.Now().Add(-2*sweepEvery)))
	if s.Close(); len(s.files()) > 0 {
		t.Errorf("%d unused values are left", len(s.files()))
	}
}

func TestOnlyAPrivateFolderIsUsed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits")
	}
	dir := t.TempDir()
	s := Open(Options{Dir: dir})
	s.Add(keyOf(1), []byte("value"))
	if mode := s.files()[0].Mode(); mode != 0o600 {
		t.Errorf("a value has the mode %s", mode)
	}
	testtool.Must(t, os.Chmod(s.root, 0o755))
	for _, dir := range []string{dir, filepath.Join(os.DevNull, "cache")} {
		warning := ""
		s := Open(Options{Dir: dir, Warn: func(message string) { warning = message }})
		s.Add(keyOf(1), []byte("value"))
		if s.Close(); valuesOf(s, keyOf(1)) != nil || !strings.Contains(warning, "not kept") {
			t.Errorf("%s is used; the warning is %q", dir, warning)
		}
	}
}
