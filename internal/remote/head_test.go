package remote

import (
	"path/filepath"
	"testing"

	"github.com/syncmend/syncmend/internal/testtool"
)

func TestTopFindsTheEnclosingCheckout(t *testing.T) {
	const head = "ref: refs/heads/main\n"
	dir := testtool.WriteTree(t, map[string]string{"repo/.git/HEAD": head, "repo/apps/prod/a.yaml": "", "repo/inner/.git/HEAD": head})
	for from, want := range map[string]string{"repo/apps/prod": filepath.Join(dir, "repo"), "repo": "", "repo/inner": ""} {
		if got := Top(filepath.Join(dir, from)); got != want {
			t.Errorf("Top(%s) = %q, want %q", from, got, want)
		}
	}
}
