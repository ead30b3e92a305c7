package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/source/machine"
)

func TestAnUnusableCacheIsWorkedAroundOrElseIsTheMachinesFault(t *testing.T) {
	s, temp := serve(t, answer("content")), t.TempDir()
	blocked := filepath.Join(testtool.WriteTree(t, map[string]string{"file": ""}), "file", "cache")
	t.Setenv("TMPDIR", temp)
	f := newFetcher(t, Options{CacheDir: blocked})
	wantFile(t, f, s.URL, "content")
	f.Close()
	if left, _ := os.ReadDir(temp); len(left) > 0 || f.Fault() != nil {
		t.Errorf("left %v, with the fault %v", left, f.Fault())
	}

	t.Setenv("TMPDIR", blocked)
	f = newFetcher(t, Options{CacheDir: blocked})
	if _, err := f.File(t.Context(), s.URL); !machine.Caused(err) || f.Fault() == nil {
		t.Errorf("got %v, with the fault %v", err, f.Fault())
	}
}

func TestOnlyOurOwnFullDiskIsALocalFailure(t *testing.T) {
	for err, want := range map[error]bool{
		fmt.Errorf("write: %w", syscall.ENOSPC):                    true,
		&gitError{"fatal: write error: No space left on device\n"}: true,
		&gitError{"remote: fatal: No space left on device\n"}:      false,
		&gitError{"fatal: repository 'https://a/b' not found\n"}:   false,
		fmt.Errorf("unpack: %w", syscall.ENAMETOOLONG):             false,
	} {
		if isLocalFailure(err) != want {
			t.Errorf("%v: want %t", err, want)
		}
	}
}
