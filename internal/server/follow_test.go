package server_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/task"
)

// hanging is an Application whose sync of one commit has long been running, while it is compared with another.
func hanging(app, attempted, compared string) object {
	return object{"kind": "Application", "metadata": object{"name": app, "namespace": "argocd"}, "status": object{
		"sync": object{"status": "OutOfSync", "revision": compared}, "health": object{"status": "Missing"},
		"operationState": object{"phase": "Running", "startedAt": "2020-01-01T00:00:00Z", "syncResult": object{"revision": attempted}},
	}}
}

func well(app, commit string) object {
	return object{"kind": "Application", "metadata": object{"name": app, "namespace": "argocd"}, "status": object{
		"sync": object{"status": "Synced", "revision": commit}, "health": object{"status": "Healthy"},
	}}
}

func countComments(repo *githubtest.Repo, number int, text string) (count int) {
	for _, comment := range repo.Comments(number) {
		if strings.Contains(comment.Body, text) {
			count++
		}
	}
	return count
}

func TestTheAppRepairsTheBranchThatTheAppTracks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	files := stuckApps(t, "shop")
	hook := files[hookFile]
	delete(files, hookFile)
	files["apps/shop.yaml"] = strings.Replace(files["apps/shop.yaml"], "HEAD", "production", 1)
	repo := w.install("acme/gitops", files)
	head := repo.Commit("production", map[string]string{hookFile: hook, "root.yaml": githubtest.Deleted, "apps/shop.yaml": githubtest.Deleted})
	w.serve().alert("firing", "shop")
	w.expect("opened", "hook-deadlock")
	if pull := expectPulls(t, repo, 1)[0]; pull.Base != "production" || repo.Git("rev-parse", pull.Head+"^") != head {
		t.Fatalf("%+v", pull)
	}
	repo.Commit("production", map[string]string{hookFile: githubtest.Deleted})
	w.deliver("push", repo.Event(maintainer, object{"ref": "refs/heads/production"}))
	w.expect("closed", "gone")
}

func TestTheAppOpensNothingForAnAppThatIsPinnedToATag(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	files := stuckApps(t, "shop")
	files["apps/shop.yaml"] = strings.Replace(files["apps/shop.yaml"], "HEAD", "stable", 1)
	repo := w.install("acme/gitops", files)
	repo.Git("tag", "stable", "main")
	w.serve().alert("firing", "shop")
	w.expect("advised", "stable")
	expectPulls(t, repo, 0)
}

func TestTheMergeOfOnePullRequestOpensTheCappedOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	files := stuckApps(t, "shop", "mail")
	files[".syncmend.yaml"] = "bot: {maxOpenPRs: 1}\n"
	repo := w.install("acme/gitops", files)
	server := w.serve()
	server.alert("firing", "shop")
	w.expect("opened", "")
	server.alert("firing", "mail")
	w.expect("capped", "")
	repo.Merge(1)
	w.deliver("push", pushed(repo))
	w.expect("opened", "mail")
}

func TestARetryOnAnIssueOpensAPullRequestAsTheSettingsSay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	files := stuckApps(t, "shop")
	files[".syncmend.yaml"] = "bot: {pullRequests: {reviewers: [maintainer], labels: [gitops], signOff: true, prefix: 'fix:'}}\n"
	files["CODEOWNERS"] = "/charts/ @acme/shop\n"
	repo := w.install("acme/gitops", files)
	repo.SetPermission("acme/shop", "write")
	w.serve()
	issue := repo.AddIssue(issueTitle("shop"), "")
	retry := commented(repo, maintainer, issue, "/syncmend retry")
	retry["issue"] = object{"number": issue}
	w.deliver("issue_comment", retry)
	w.expect("opened", "")
	pull := expectPulls(t, repo, 1)[0]
	assigned := slices.Concat(repo.Reviewers(pull.Number), repo.Labels(pull.Number))
	message := repo.Git("log", "-1", "--format=%B", pull.Head)
	if !slices.Equal(assigned, []string{"acme/shop", maintainer, "gitops"}) ||
		!strings.HasPrefix(message, "fix: shop") || !strings.Contains(message, "\nSigned-off-by: ") {
		t.Errorf("it has %v, and the commit:\n%s", assigned, message)
	}
}

func TestAlertsAloneFollowAFixThroughEachStep(t *testing.T) {
	w, repo := served(t)
	old := repo.Head("main")
	w.postAlerts("", encode(hanging("shop", old, old)))
	w.expect("opened", "")
	w.postAlerts("", encode(well("shop", old)))
	w.expect("recovered", "not merged")

	repo.Merge(1)
	w.deliver("push", pushed(repo))
	w.settle()
	failed := hanging("shop", old, repo.Head("main"))
	failed["status"].(object)["operationState"].(object)["phase"] = "Failed"
	w.postAlerts("", encode(failed))
	w.expect("needs-action", "argocd app sync shop")
	w.postAlerts("", encode(well("shop", repo.Head("main"))))
	w.expect("recovered", "after the merge")
	for _, text := range []string{"It will return", "No sync of", "has recovered"} {
		if countComments(repo, 1, text) != 1 {
			t.Errorf("want %q once in %+v", text, repo.Comments(1))
		}
	}
}

func TestTheLiveSourceFollowsAMergeWithNoAlert(t *testing.T) {
	var app atomic.Value
	argo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		pages := map[string]any{"": object{"items": []any{app.Load()}}, "/shop": app.Load()}
		_, _ = w.Write(encode(pages[strings.TrimPrefix(request.URL.Path, "/api/v1/applications")]))
	}))
	t.Cleanup(argo.Close)
	w, repo := served(t, "--argocd-server", argo.URL)
	old := repo.Head("main")
	app.Store(hanging("shop", old, old))
	issue := repo.AddIssue(issueTitle("shop"), "")
	w.deliver("issues", labelled(repo, maintainer, issue, "shop"))
	w.expect("opened", "")

	repo.Merge(2)
	app.Store(hanging("shop", old, repo.Head("main")))
	w.deliver("pull_request", pullEvent(repo, "closed", 2))
	w.expect("needs-action", "argocd app terminate-op shop")
	app.Store(well("shop", repo.Head("main")))
	w.stop()
	w.start() // which looks at once, and not in a minute
	await(t, "the issue is closed", func() bool { return repo.IsClosed(issue) })
	if w.settle(); len(repo.Comments(2)) != 2 || countComments(repo, 2, "has recovered") != 1 {
		t.Errorf("comments: %+v", repo.Comments(2))
	}
	w.github.Intercept(nil)
	w.postAlerts("", encode(well("shop", old)))
	if w.settle(); len(w.github.Calls()) > 0 {
		t.Errorf("an app that is no longer watched cost %v", w.github.Calls())
	}
}

func TestATypoInTheSettingsIsTheAlertsError(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	files := stuckApps(t, "shop")
	files[".syncmend.yaml"] = "bot:\n  lable: stuck\n"
	repo := w.install("acme/gitops", files)
	server := w.serve()
	w.settle()
	server.alert("firing", "shop")
	w.expect("error", `acme/gitops: .syncmend.yaml:2: unknown key "lable"`)
	repo.Commit("main", map[string]string{".syncmend.yaml": githubtest.Deleted})
	w.deliver("push", pushed(repo))
	w.settle()
	server.alert("firing", "nobody")
	w.expect("unknown-app", "")
}

func TestRedeliveryIsBounded(t *testing.T) {
	w, repo := served(t)
	refuser := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer refuser.Close()
	w.app.SetWebhook(refuser.URL)
	for range 120 {
		w.app.Deliver("push", pushed(repo))
	}
	var asked []int
	for range 5 {
		w.github.Intercept(nil)
		if _, err := w.queue.Submit(t.Context(), task.Background(task.Redeliver)); err != nil {
			t.Fatal(err)
		}
		w.settle()
		asked = append(asked, len(w.github.Writes()))
	}
	if !slices.Equal(asked, []int{100, 100, 100, 60, 0}) || !strings.Contains(w.log(), `"given_up":120,"status":401`) {
		t.Errorf("the passes asked for %v", asked)
	}
}
