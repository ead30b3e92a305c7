package repair_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/repair/diff"
	"github.com/syncmend/syncmend/internal/repair/worktree"
)

func readsKeyEarly() map[string]string {
	return shop(pods("Deployment", "web", "sync-wave=-1", "shop", reads("Secret", "key"), ""))
}

func TestALinkedManifestIsPatchedAtItsTarget(t *testing.T) {
	dir := testtool.WriteTree(t, with(readsKeyEarly(), "shared/key.yaml", object("v1 Secret key", "", "")))
	if err := os.Symlink("../shared/key.yaml", filepath.Join(dir, "shop/key.yaml")); err != nil {
		t.Skip("no symlinks here:", err)
	}
	edits := fix(t, engine.Options{Dir: dir, RepoURLs: []string{repoURL}, Offline: true}).Before.Report.Edits
	if len(edits) != 1 || edits[0].Path != "shared/key.yaml" {
		t.Fatalf("the patch is:\n%s", diff.Of(edits, nil).Text)
	}
	if err := worktree.Write(t.Context(), dir, edits); err != nil {
		t.Error(err)
	}
}

func TestASecretOnOneLineIsPatchedAndNotShown(t *testing.T) {
	const value = "aHVudGVyMg=="
	secret := `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "data": {"p": "` + value + `"}}` + "\n"
	dir := testtool.WriteTree(t, with(readsKeyEarly(), "shop/key.json", secret))
	report := fix(t, engine.Options{Dir: dir, RepoURLs: []string{repoURL}, Offline: true}).Before.Report
	printed, _ := json.Marshal(report)
	if strings.Contains(string(printed), value) || len(report.Edits) != 1 || !strings.Contains(string(report.Edits[0].After), value) {
		t.Errorf("%d edits, and the report is %s", len(report.Edits), printed)
	}
}
