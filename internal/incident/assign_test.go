package incident

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

func TestCodeOwnersAreAskedToReviewADraft(t *testing.T) {
	for name, c := range map[string]struct {
		settings config.PullRequests
		want     []string
	}{
		"by default":        {config.PullRequests{}, []string{"example/shop", "owner"}},
		"switched off":      {config.PullRequests{CodeOwners: new(false)}, nil},
		"asked by GitHub":   {config.PullRequests{Draft: new(false)}, nil},
		"besides reviewers": {config.PullRequests{Reviewers: []string{"@other", "owner"}}, []string{"example/shop", "other", "owner"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, "shop")
			for _, name := range []string{"dev", "owner", "other", "example/shop"} {
				f.repo.SetPermission(name, "write")
			}
			f.repo.Commit("main", map[string]string{
				".github/CODEOWNERS": "* @other\nshop.yaml @owner @example/shop @dev a@example.com\n", "CODEOWNERS": "* @other\n",
			})
			f.token = githubtest.UserToken("dev")
			f.settings.PullRequests = c.settings
			result := f.handle(alert("shop", 0), Opened)
			if got := f.repo.Reviewers(1); !slices.Equal(got, c.want) || len(result.Warnings) > 0 || f.onlyPull().Draft != c.settings.AsDraft() {
				t.Errorf("asked %v, want %v; warnings %v", got, c.want, result.Warnings)
			}
		})
	}
}

func TestReviewersAndLabelsAreSetOnceAndARefusalCostsOnlyItself(t *testing.T) {
	f := setUp(t, "shop")
	f.repo.SetPermission("dev", "write")
	f.settings.PullRequests = config.PullRequests{
		Reviewers: []string{"stranger", "example/team", "dev"}, Labels: []string{strings.Repeat("x", 51), "gitops"},
	}
	f.github.Intercept(func(call githubtest.Call) githubtest.Fault {
		if strings.HasSuffix(call.Path, "/requested_reviewers") {
			return githubtest.Fault{Status: http.StatusBadGateway}
		}
		return githubtest.Fault{}
	})
	if _, err := f.bot().Handle(t.Context(), alert("shop", 0)); err == nil {
		t.Fatal("the outage was not reported")
	}
	f.github.Intercept(nil)
	result := f.handle(alert("shop", 0), Updated)
	if got := slices.Concat(f.repo.Reviewers(1), f.repo.Labels(1)); !slices.Equal(got, []string{"dev", "gitops"}) || len(result.Warnings) != 3 {
		t.Errorf("got %v, with the warnings %q", got, result.Warnings)
	}
	f.repo.Commit("main", map[string]string{"shop.yaml": strings.Replace(faulty, "a: 1", "a: 9", 1)})
	f.github.Intercept(nil)
	f.refresh(Updated)
	for _, call := range f.github.Writes() {
		if strings.HasSuffix(call.Path, "/labels") || strings.HasSuffix(call.Path, "/requested_reviewers") {
			t.Errorf("it would bring back what a person removed: %s", call)
		}
	}
}

func TestASignedOffCommitNamesItsAuthorAndIsStillOurs(t *testing.T) {
	f := setUp(t, "shop")
	f.settings.PullRequests = config.PullRequests{SignOff: true, Prefix: "fix(gitops):"}
	f.handle(alert("shop", 0), Opened)
	f.repo.Commit("main", map[string]string{"shop.yaml": strings.Replace(faulty, "a: 1", "a: 9", 1)})
	f.refresh(Updated)
	f.refresh(Unchanged)
	pull := f.onlyPull()
	show := func(format string) string {
		return strings.TrimSpace(f.repo.Git("log", "-1", "--format="+format, pull.Head))
	}
	if show("%(trailers:key=Signed-off-by,valueonly)") != show("%an <%ae>") || show("%s") != pull.Title ||
		!strings.HasPrefix(pull.Title, "fix(gitops): shop: ") {
		t.Errorf("%s\n%s", pull.Title, show("%an <%ae>%n%B"))
	}
}
