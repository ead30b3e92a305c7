package action_test

import (
	"path/filepath"
	"testing"
)

func TestInitSetsUpACheckout(t *testing.T) {
	w := newWorld(t)
	dir := w.repo.Checkout("main")
	env := []string{"GITHUB_REPOSITORY=", "GITHUB_API_URL=https://github.example/api/v3"}
	job := w.command([]string{"init", dir, "--label", "stuck"}, env...).ends(0, "Wrote .github/workflows/syncmend.yaml", "Wrote .syncmend.yaml",
		"url: 'https://github.example/api/v3'", "path: /repos/example/gitops/dispatches", "alert: ArgoCDSyncHangs")
	w.contains("the workflow", job.read(filepath.Join(dir, ".github/workflows/syncmend.yaml")), "label.name == 'stuck'", "branches: ['main']")
	w.command([]string{"init", dir}, env...).ends(0, "Kept .github/workflows/syncmend.yaml", "Kept .syncmend.yaml", "the label stuck")
	w.command([]string{"init", dir, "--label", "other"}, env...).ends(2, "change bot.label")

	w.event("issues", w.alertIssue("shop").labeled("dev", "stuck"), "GITHUB_WORKSPACE="+dir).gives("opened")
}
