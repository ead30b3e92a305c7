package testtool

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// keepBinaries is how long a built binary stays in the cache after its last use.
const keepBinaries = 30 * time.Minute

// Binary returns the path of syncmend, built from the module as it now is, or the file SYNCMEND_TEST_BINARY.
// All packages' tests share one build.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("SYNCMEND_TEST_BINARY"); path != "" {
		return path
	}
	root := Root(t)
	state, err := sourceState(root)
	Must(t, err)
	name := "syncmend"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	dir, err := once(filepath.Join("binaries", state), func(dir string) error {
		removeStale(filepath.Dir(dir))
		// These flags are the Makefile's, so that both use the same compiled packages.
		return run(root, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(dir, name), "./cmd/syncmend")
	})
	Must(t, err)
	Must(t, os.Chtimes(dir, time.Now(), time.Now()))
	return filepath.Join(dir, name)
}

// sourceState hashes every file that can end up in the binary. Reading them also tells `go test` that a cached
// result depends on them.
func sourceState(root string) (string, error) {
	hash := sha256.New()
	module := os.DirFS(root)
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && holdsNoSource(name):
			return fs.SkipDir
		case !entry.Type().IsRegular() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		data, err := fs.ReadFile(module, name)
		fmt.Fprintf(hash, "%s %d\n%s", name, len(data), data)
		return err
	})
	return fmt.Sprintf("%s-%x", folderName(runtime.Version()), hash.Sum(nil)[:8]), err
}

func holdsNoSource(dir string) bool {
	return slices.Contains([]string{".git", "bin", "dist", ".tools"}, dir) || filepath.Base(dir) == "testdata"
}

func removeStale(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.IsDir() && time.Since(info.ModTime()) > keepBinaries {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
