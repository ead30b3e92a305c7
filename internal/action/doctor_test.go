package action_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

func TestTheDoctorNamesEachFailureWithItsRemedy(t *testing.T) {
	w := newWorld(t)
	w.repo.SetPermission("owner", "admin")
	dir := w.repo.Checkout("main")
	doctor := func(env ...string) *job { return w.command([]string{"doctor", dir}, env...) }
	asOwner := "GITHUB_TOKEN=" + githubtest.UserToken("owner")

	doctor(asOwner).ends(0, "ok       contents: write", "ok       pull-requests: write", "ok       issues: write", "the setting is on")
	doctor().ends(0, "unknown  Actions may open pull requests")
	doctor("GITHUB_TOKEN=").ends(1, "GITHUB_TOKEN is not set", "ok       settings")
	doctor("GITHUB_TOKEN=wrong").ends(1, "Make a new token")
	doctor("GITHUB_REPOSITORY=example/other").ends(1, "Check the name in GITHUB_REPOSITORY")
	w.repo.SetRules(githubtest.Rules{NoActionPulls: true})
	for _, env := range [][]string{{asOwner}, nil} {
		doctor(env...).ends(1, "FAILED   Actions may open pull requests", "Allow GitHub Actions to create and approve")
	}
	w.repo.SetRules(githubtest.Rules{ReadOnlyToken: true})
	dir = testtool.WriteTree(t, files{".syncmend.yaml": "bot:\n  lable: x\n"})
	doctor().ends(1, "Add `contents: write`", "Add `issues: write`", `.syncmend.yaml:2: unknown key "lable"`)
	if w.pulls(0); len(w.repo.Branches()) != 1 {
		t.Errorf("it made a branch: %v", w.repo.Branches())
	}
}

func TestTheDoctorAsksTheLiveSourceForAnyApp(t *testing.T) {
	w := newWorld(t)
	argo := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.Header.Get("Authorization"), "reader") {
			fmt.Fprint(reply, `{"items": [{"metadata": {"name": "shop"}, "status": {"sync": {"status": "Synced"}, "health": {"status": "Healthy"}}}]}`)
		} else {
			fmt.Fprint(reply, `{"items": null}`)
		}
	}))
	defer argo.Close()
	args := []string{"doctor", w.repo.Checkout("main"), "--argocd-server", argo.URL}
	w.command(args, "ARGOCD_AUTH_TOKEN=reader").ends(0, "ok       live source")
	w.command(args, "ARGOCD_AUTH_TOKEN=nobody").ends(1, "it shows no Application", "applications, get")
}

func TestTheDoctorReadsTheAppsInstallation(t *testing.T) {
	w := newWorld(t)
	app := w.github.AddApp()
	key := filepath.Join(testtool.WriteTree(t, files{"key": string(app.PrivateKey)}), "key")
	doctor := func(id int) *job {
		return w.command([]string{"doctor", w.TempDir()}, fmt.Sprint("SYNCMEND_APP_ID=", id), "SYNCMEND_PRIVATE_KEY_FILE="+key)
	}
	doctor(1).ends(1, "doesn't accept the App's id")
	doctor(githubtest.AppID).ends(1, "is not installed on")
	app.Install(w.repo)
	doctor(githubtest.AppID).ends(0, "ok       checks: write", "ok       events")
	app.Accept(nil)
	doctor(githubtest.AppID).ends(0, "limited  checks: write", "issue_comment, merge_group")
	app.Accept(map[string]string{"contents": "read"})
	doctor(githubtest.AppID).ends(1, "FAILED   contents: write")
}
