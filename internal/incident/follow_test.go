package incident

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/model"
)

const theIssue, thePull = 1, 2

// merged has an issue about shop and its merged pull request. It returns the commits before and of the merge.
func merged(t *testing.T, prepare ...func(*fixture)) (f *fixture, old, merge string) {
	f = setUp(t, "shop")
	for _, step := range prepare {
		step(f)
	}
	old = f.repo.Head("main")
	f.handle(alert("shop", f.repo.AddIssue("ArgoCD unhealthy: shop", "")), Opened)
	f.repo.Merge(thePull)
	return f, old, f.repo.Head("main")
}

func told(evidence ...model.Evidence) Trigger { return Trigger{Query: Query{Evidence: evidence}} }

func healthy(app string, commits ...string) model.Evidence {
	return model.Evidence{App: app, Sync: argo.Synced, Health: argo.Healthy, Recovered: true, Detailed: true, Compared: commits}
}

func syncing(phase argo.OperationPhase, attempted, compared string) model.Evidence {
	return model.Evidence{
		App: "shop", Sync: argo.OutOfSync, Phase: phase, Detailed: true, Since: time.Now().Add(-time.Hour),
		Attempted: []string{attempted}, Compared: []string{compared},
	}
}

// says checks that a conversation has one comment for each text, in this order.
func (f *fixture) says(number int, texts ...string) {
	f.Helper()
	holds := func(comment githubtest.Comment, text string) bool { return strings.Contains(comment.Body, text) }
	if comments := f.repo.Comments(number); !slices.EqualFunc(comments, texts, holds) {
		f.Fatalf("#%d has %+v, want %q", number, comments, texts)
	}
}

func TestARecoveryIsReportedOnceAndClosesTheIssue(t *testing.T) {
	f, old, merge := merged(t)
	onProduction := healthy("shop", merge)
	onProduction.TargetRevision = "production"
	for _, unproved := range []model.Evidence{
		healthy("shop", old), healthy("shop"), healthy("blog", merge), onProduction,
		healthy("shop", strings.Repeat("a", 40)), {App: "shop", Recovered: true},
	} {
		f.handle(told(unproved))
	}
	if f.says(thePull); f.repo.IsClosed(theIssue) {
		t.Fatal("the issue was closed")
	}
	later := f.repo.Commit("main", map[string]string{"other.txt": "1"})
	f.handle(told(healthy("shop", strings.Repeat("a", 40), later[:12])), Recovered)
	if f.says(thePull, "Synced and Healthy at `"+later[:7]); !f.repo.IsClosed(theIssue) {
		t.Fatal("the issue is open")
	}
	f.github.Intercept(nil)
	f.handle(told(healthy("shop", later)))
	if watches, err := f.bot().Watched(t.Context()); len(f.github.Writes()) > 0 || len(watches) > 0 || err != nil {
		t.Errorf("writes %v, watches %v, error %v", f.github.Writes(), watches, err)
	}
}

func TestARecoveryThatIsCutShortIsFinishedWithNoDuplicate(t *testing.T) {
	for _, write := range []string{"/comments", "/issues/1", "/pulls/2"} {
		t.Run(write, func(t *testing.T) {
			f, _, merge := merged(t)
			f.github.Intercept(func(call githubtest.Call) githubtest.Fault {
				if call.Method != http.MethodGet && strings.HasSuffix(call.Path, write) {
					return githubtest.Fault{Status: http.StatusBadGateway}
				}
				return githubtest.Fault{}
			})
			if _, err := f.bot().Handle(t.Context(), told(healthy("shop", merge))); err == nil {
				t.Fatal("nothing failed")
			}
			f.github.Intercept(nil)
			f.handle(told(healthy("shop", merge)), Recovered)
			if f.says(thePull, "has recovered"); !f.repo.IsClosed(theIssue) {
				t.Error("the issue is open")
			}
		})
	}
}

func TestAnIssueStaysOpenUntilEachOfItsAppsIsWell(t *testing.T) {
	f := setUp(t, "shop")
	f.adjust = func(_ Query, report *model.Report) { report.Findings = []*model.Finding{findingFor("shop", faulty)} }
	f.handle(alert("root", f.repo.AddIssue("ArgoCD unhealthy: root", "")), Opened)
	f.repo.Merge(thePull)
	f.handle(told(healthy("shop", f.repo.Head("main"))), Recovered)
	if f.repo.IsClosed(theIssue) {
		t.Fatal("it was closed while root is stuck")
	}
	f.handle(told(healthy("root", f.repo.Head("main"))))
	if f.says(thePull, "has recovered"); !f.repo.IsClosed(theIssue) {
		t.Error("it is still open")
	}
}

func TestTheLaterIssueOfAParentIsClosedToo(t *testing.T) {
	f := setUp(t, "shop")
	f.adjust = func(_ Query, report *model.Report) { report.Findings = []*model.Finding{findingFor("shop", faulty)} }
	f.handle(alert("shop", 0), Opened)
	issue := f.repo.AddIssue("ArgoCD unhealthy: root", "")
	f.handle(alert("root", issue), Updated)
	f.repo.Merge(1)
	merge := f.repo.Head("main")
	if f.handle(told(healthy("shop", merge), healthy("root", merge)), Recovered); !f.repo.IsClosed(issue) {
		t.Error("it is still open")
	}
}

func TestEachStepAfterTheMergeComesWithItsCommand(t *testing.T) {
	f, old, merge := merged(t)
	f.handle(told(syncing(argo.Failed, old, old)), Unchanged)
	for range 2 {
		f.handle(told(syncing(argo.Running, old, merge)), NeedsAction)
	}
	f.handle(told(syncing(argo.Failed, old, merge)), NeedsAction)
	justBegun := syncing(argo.Running, merge, merge)
	justBegun.Since = time.Now()
	f.handle(told(justBegun))
	f.says(thePull, "argocd app terminate-op shop", "```sh\nargocd app sync shop")

	spent := syncing(argo.Failed, merge, merge)
	spent.RetriesSpent = true
	f.handle(told(spent))
	f.says(thePull, "terminate-op", "No sync", "retries are spent")
}

func TestAnAppThatIsStuckForANewReasonIsDiagnosedAgain(t *testing.T) {
	f, _, _ := merged(t)
	later := f.repo.Commit("main", map[string]string{"shop.yaml": cured + "second: PreSync\n"})
	f.adjust = func(_ Query, report *model.Report) { report.Findings[0].ID = "0123abcd" }
	f.handle(told(syncing(argo.Running, later, later)), Opened)
	f.says(thePull, "#3 has a fix")
}

func TestAnAppThatReadsNoCommitOfOursIsFollowedByTime(t *testing.T) {
	f, _, _ := merged(t, func(f *fixture) { f.tracks = map[string][]string{"shop": nil} })
	f.handle(told(model.Evidence{App: "shop", Phase: argo.Running, Since: time.Now().Add(-time.Hour)}), NeedsAction)
	f.handle(told(healthy("shop")), Recovered)
	f.says(thePull, "terminate-op", "names no commit")
}

func TestAMetricShowsOnlyARecoveryThatBeganAfterTheMerge(t *testing.T) {
	f, _, _ := merged(t)
	f.repo.Age(thePull, time.Hour)
	metric := model.Evidence{App: "shop", Sync: argo.Synced, Health: argo.Healthy, Recovered: true, Since: time.Now().Add(-2 * time.Hour)}
	f.handle(told(metric))
	metric.Since = time.Now()
	f.handle(told(metric), Recovered)
}

func TestAnOldMergeAndANamesakeAreNotFollowed(t *testing.T) {
	f := setUp(t, "shop")
	f.handle(told(model.Evidence{App: "shop", Cluster: "https://prod.example"}), Opened)
	f.repo.Merge(1)
	well := healthy("shop", f.repo.Head("main"))
	well.Cluster = "https://staging.example"
	f.handle(told(well))
	f.repo.Age(1, FollowFor+time.Hour)
	well.Cluster = "https://prod.example"
	f.handle(told(well))
}

func TestARecoveryBeforeTheMergeSaysWhetherTheFaultWillReturn(t *testing.T) {
	f := setUp(t, "shop", "blog")
	f.handle(alert("shop", 0), Opened)
	f.handle(alert("blog", 0), Opened)
	f.repo.Commit("main", map[string]string{"blog.yaml": cured})
	well := told(healthy("shop", f.repo.Head("main")), healthy("blog", f.repo.Head("main")))
	f.handle(well, Recovered, Closed)
	f.handle(well)
	f.says(1, "It will return whenever the app is synced from nothing")
	f.says(2, "no longer finds this fault")
}

func TestCappedFixesOpenInTurn(t *testing.T) {
	f := setUp(t, "shop", "blog", "mail", "wiki")
	f.settings.MaxOpenPRs = 1
	f.handle(alert("shop", 0), Opened)
	issue := f.repo.AddIssue("stuck", "")
	for _, trigger := range []Trigger{alert("blog", issue), alert("blog", issue), alert("wiki", 0), alert("mail", 0)} {
		trigger.Evidence[0].Symptoms = []model.Symptom{{Text: strings.Repeat("long ", 1000)}}
		f.handle(trigger, Capped)
	}
	f.repo.Commit("main", map[string]string{"shop.yaml": strings.Replace(faulty, "a: 1", "a: 9", 1), "wiki.yaml": cured})
	f.refresh(Updated)
	f.repo.Merge(1)
	f.refresh(Opened)
	f.says(issue, "#3 has a fix for `blog`")
	f.refresh(Unchanged)
	f.repo.EditPull(3, func(pull *githubtest.Pull) { pull.Closed = true })
	f.refresh(Opened)
	f.repo.Merge(4)
	f.refresh()
	if pulls := f.repo.Pulls(); len(pulls) != 3 || !strings.HasPrefix(pulls[2].Title, "mail") {
		t.Errorf("%+v", pulls)
	}
}
