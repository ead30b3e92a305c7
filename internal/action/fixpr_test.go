package action_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

func (w *world) fixPR(dir string, env ...string) *job {
	return w.command([]string{"fix", dir, "--pr", "--offline"}, append([]string{"GITHUB_TOKEN=" + githubtest.UserToken("dev")}, env...)...)
}

func TestFixPRCommitsExactlyTheDiffThatFixPrints(t *testing.T) {
	w := newWorld(t)
	dir := w.repo.Checkout("main")
	var printed struct {
		Findings []struct{ Fix struct{ Diff string } }
	}
	if err := json.Unmarshal(w.command([]string{"fix", dir, "--offline", "--quiet", "--format", "json"}).ends(1).log.Bytes(), &printed); err != nil {
		t.Fatal(err)
	}
	w.fixPR(dir).ends(0, w.repo.URL()+"/pull/1")
	w.writesNothing(func() {
		w.fixPR(dir).ends(0, "up to date")
		w.dispatch("shop").gives("unchanged")
	})
	if status := w.repo.Git("-C", dir, "status", "--porcelain"); status != "" {
		t.Fatalf("the work tree changed:\n%s", status)
	}
	w.repo.Git("-C", dir, "apply", "--index", filepath.Join(testtool.WriteTree(t, files{"diff": printed.Findings[0].Fix.Diff}), "diff"))
	if w.repo.Git("-C", dir, "write-tree") != w.repo.Git("rev-parse", w.theFix().Head+"^{tree}") {
		t.Errorf("the commit is not this diff:\n%s", printed.Findings[0].Fix.Diff)
	}
}

// ofCase is the repo of a case in which several faults need one joint edit.
func ofCase(t *testing.T, name string) files {
	content := testtool.ReadTree(t, filepath.Join(testtool.Root(t), "testdata", "cases", "repos", name, "before"))
	content[".syncmend.yaml"] = "level: latches\nrepoAliases: [https://github.com/example/gitops.git]\n"
	return content
}

func TestFindingsThatShareAPatchShareAPullRequestThatHoldsWhatFixWrites(t *testing.T) {
	for _, name := range []string{"patch-one-retry-in-the-kustomization", "patch-shown-is-not-patch-written"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, ofCase(t, name))
			dir := w.repo.Checkout("main")
			w.fixPR(dir).ends(0)
			w.command([]string{"fix", dir, "--offline", "--write"}).ends(0)
			w.repo.Git("-C", dir, "add", "--all")
			if fix := w.theFix(); w.repo.Git("-C", dir, "write-tree") != w.repo.Git("rev-parse", fix.Head+"^{tree}") {
				t.Errorf("it committed:\n%s\nand wrote:\n%s", w.repo.Git("show", fix.Head), w.repo.Git("-C", dir, "diff", "--cached"))
			}
		})
	}
}

func TestAnAlertForOneAppDoesNotNarrowThePatchForMany(t *testing.T) {
	w := newWorld(t, ofCase(t, "patch-one-retry-in-the-kustomization"))
	w.fixPR(w.repo.Checkout("main")).ends(0)
	own, _, _ := strings.Cut(w.theFix().Title, ":")
	w.writesNothing(func() {
		w.dispatch(own).gives("unchanged")
		w.dispatch("shipping").gives("unchanged")
	})
}

func TestFixPRFromASubfolderOrAPlainCopy(t *testing.T) {
	for name, dir := range map[string]func(*world) string{
		"a subfolder": func(w *world) string {
			w.repo.Commit("main", inFolder("deploy", app("shop", deadlockedHook)))
			return filepath.Join(w.repo.Checkout("main"), "deploy")
		},
		"a plain copy": func(w *world) string {
			w.repo.Commit("main", app("shop", deadlockedHook))
			return testtool.WriteTree(w, app("shop", deadlockedHook))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"README.md": "hello"})
			w.fixPR(dir(w)).ends(0)
			w.theFix()
		})
	}
}

func TestFixPRRefusesWhatItCannotStandBehind(t *testing.T) {
	w := newWorld(t)
	edited := func(name, text string) string {
		dir := w.repo.Checkout("main")
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	clean := w.repo.Checkout("main")
	w.writesNothing(func() {
		w.fixPR(clean, "GITHUB_TOKEN=").ends(2, "needs a token in GITHUB_TOKEN")
		w.fixPR(clean, "GITHUB_REPOSITORY=").ends(2, "needs GITHUB_REPOSITORY")
		w.fixPR(edited("shop/job.yaml", hook)).ends(2, "differs from the base branch main", "shop/job.yaml")
		w.fixPR(edited("apps/shop.yaml", w.repo.File("main", "apps/shop.yaml")+"# mine\n")).ends(2, "differs", "apps/shop.yaml")
		w.command([]string{"fix", clean, "--pr", "--offline", "--app", "shops"}).ends(2, "nearest names are: shop")
		w.command([]string{"fix", clean, "--offline", "--base", "main"}).ends(2, "--base needs --pr")

		w.cure()
		w.fixPR(edited("shop/new.yaml", strings.ReplaceAll(deadlockedHook, "migrate", "seed"))).ends(2, "differs", "shop/new.yaml")
	})
}

func TestFixPRFailsWhenItsPatchIsNotOnOffer(t *testing.T) {
	w := newWorld(t)
	dir := w.repo.Checkout("main")
	w.repo.SetRules(githubtest.Rules{NoNewBranches: true})
	w.fixPR(dir).ends(2, "A ruleset", "+++ b/shop/")
	w.repo.SetRules(githubtest.Rules{})
	w.fixPR(dir).ends(0)
	w.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = true })
	w.fixPR(dir).ends(1, "A person closed")
}
