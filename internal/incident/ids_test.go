package incident

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/model"
)

// mergeFindings makes every query give one finding, under a new id, for the faults of all the apps.
func (f *fixture) mergeFindings(otherIDs int, apps ...string) {
	f.adjust = func(_ Query, report *model.Report) {
		one := findingFor(apps[0], faulty)
		one.ID = "0123abcd"
		for _, app := range apps {
			one.Also = append(one.Also, digest(app)[:8])
		}
		for i := range otherIDs {
			one.Also = append(one.Also, digest(fmt.Sprint(i))[:8])
		}
		report.Findings = []*model.Finding{one}
	}
}

func TestAPullRequestOfAFormerIDCountsAsTheFindings(t *testing.T) {
	for _, otherIDs := range []int{0, 150} {
		t.Run(fmt.Sprint(otherIDs), func(t *testing.T) {
			f := setUp(t, "shop", "blog")
			f.handle(alert("blog", 0), Opened)
			f.mergeFindings(otherIDs, "shop", "blog")
			f.handle(alert("shop", 0), Updated)
			f.refresh(Unchanged)
			if got := f.repo.File(f.onlyPull().Head, "shop.yaml"); got != cured {
				t.Errorf("its branch has:\n%s", got)
			}
			f.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = true })
			f.github.Intercept(nil)
			if f.handle(alert("shop", 0), Declined); len(f.github.Calls()) > 20 {
				t.Errorf("it took %d calls", len(f.github.Calls()))
			}
			f.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Merged = true })
			f.handle(alert("shop", 0), Opened)
		})
	}
}

func TestPullRequestsWhoseFaultsAreNowOneBecomeOne(t *testing.T) {
	f := setUp(t, "shop", "blog")
	f.handle(alert("shop", 0), Opened)
	f.handle(alert("blog", 0), Opened)
	f.mergeFindings(0, "shop", "blog")
	f.refresh(Unchanged, Closed)
	f.says(2, "that of #1")
	f.handle(alert("blog", 0), Unchanged)
}

func TestClosingASharedPatchDeclinesItForEachOfItsFindings(t *testing.T) {
	f := setUp(t, "shop", "blog")
	f.adjust = func(_ Query, report *model.Report) {
		for _, finding := range report.Findings {
			finding.Fix.Cures = []string{digest("shop")[:8], digest("blog")[:8]}
		}
	}
	f.handle(alert("shop", 0), Opened)
	f.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = true })
	f.handle(alert("blog", 0), Declined)
	f.handle(Trigger{}, Declined)
}

// shareOnePatch gives each app's finding the same edit of one file, and no word of the others, as under an alert.
func (f *fixture) shareOnePatch() {
	f.adjust = func(_ Query, report *model.Report) {
		for _, finding := range report.Findings {
			finding.Fix.Edits = []model.Edit{{Path: "shared.txt", After: []byte("retry\n")}}
			finding.Fix.Reach = []model.Reached{{App: "shop"}, {App: "blog"}}
		}
	}
}

func TestAClosedPatchIsNotOfferedAgainForAnotherAppThatItReaches(t *testing.T) {
	f := setUp(t, "shop", "blog")
	f.shareOnePatch()
	f.handle(alert("shop", 0), Opened)
	f.handle(alert("blog", 0), Unchanged)
	f.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = true })
	f.handle(alert("blog", 0), Declined)
}

func TestASharedPatchClosesTheIssueOfEachAppAsItRecovers(t *testing.T) {
	f := setUp(t, "shop", "blog")
	f.shareOnePatch()
	shop, blog := f.repo.AddIssue("ArgoCD unhealthy: shop", ""), f.repo.AddIssue("ArgoCD unhealthy: blog", "")
	f.handle(alert("shop", shop), Opened)
	f.handle(alert("blog", blog), Unchanged)
	if body := f.onlyPull().Body; !strings.Contains(body, "For #1, #2.") {
		t.Errorf("the body lacks an issue:\n%s", body)
	}
	f.repo.Merge(3)
	f.handle(told(healthy("shop", f.repo.Head("main"))), Recovered)
	if !f.repo.IsClosed(shop) || f.repo.IsClosed(blog) {
		t.Fatal("want the issue of shop closed, and that of blog open")
	}
	if f.handle(told(healthy("blog", f.repo.Head("main")))); !f.repo.IsClosed(blog) {
		t.Error("the issue of blog is still open")
	}
}

func TestABranchNamedSyncmendBlocksNothing(t *testing.T) {
	f := setUp(t, "shop")
	theirs := f.repo.Commit("syncmend", map[string]string{"theirs": "1"})
	f.handle(alert("shop", 0), Opened)
	f.refresh(Unchanged)
	if branch := f.onlyPull().Head; f.repo.Head("syncmend") != theirs || !IsOurBranch(branch) || IsOurBranch("syncmend-docs") {
		t.Errorf("ours is %s, among %v", branch, f.repo.Branches())
	}
	f.repo.Git("branch", "-D", "syncmend")
	f.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = true })
	f.handle(alert("shop", 0), Declined)
}

func TestAnotherBotsCommentIsLeftAlone(t *testing.T) {
	for name, status := range map[string]int{"GitHub tells our name": 0, "our own comment tells it": http.StatusNotFound} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, "shop")
			issue := f.repo.AddIssue("stuck", "")
			theirs := commentMarker(issueComment) + "digest=0 -->\ntheirs"
			f.repo.AddComment(issue, "other[bot]", theirs)
			f.github.Intercept(func(call githubtest.Call) githubtest.Fault {
				if strings.HasSuffix(call.Path, "/graphql") {
					return githubtest.Fault{Status: status}
				}
				return githubtest.Fault{}
			})
			f.handle(alert("shop", issue), Opened)
			f.handle(alert("shop", issue), Unchanged)
			f.says(issue, theirs, "has a fix")
		})
	}
}
