package incident

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/forge/github"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/model"
)

// In these tests an app is one file, and its fault is the word PreSync in it.
const (
	faulty = "kind: Job\nname: migrate\nhook: PreSync\na: 1\nb: 2\nc: 3\nd: 4\nimage: v1\n"
	cured  = "kind: Job\nname: migrate\nhook: Sync\na: 1\nb: 2\nc: 3\nd: 4\nimage: v1\n"
)

type fixture struct {
	*testing.T
	github *githubtest.Server
	repo   *githubtest.Repo
	token  string
	// adjust changes each report before the bot sees it.
	adjust   func(Query, *model.Report)
	settings config.Bot
	tracks   map[string][]string
}

func setUp(t *testing.T, apps ...string) *fixture {
	t.Parallel()
	f := &fixture{T: t, github: githubtest.New(t), token: githubtest.Token, adjust: func(Query, *model.Report) {}}
	f.github.Validate()
	files := map[string]string{"config.yaml": "kind: ConfigMap\n"}
	for _, app := range apps {
		files[app+".yaml"] = faulty
	}
	f.repo = f.github.AddRepo("example/gitops", files)
	return f
}

func findingFor(app, text string) *model.Finding {
	file, after := app+".yaml", strings.Replace(text, "PreSync", "Sync", 1)
	chain := func(step string) []model.Link {
		return []model.Link{
			{App: app, Kind: "Job", Name: "migrate", File: file, Line: 3, Step: step},
			{App: app, Kind: "ConfigMap", Name: "config", File: "config.yaml", Line: 1, Step: "wave 0"},
		}
	}
	return &model.Finding{
		ID: digest(app)[:8], Rule: "hook-deadlock", Verdict: model.Blocks, Basis: model.Inferred, App: app, World: "prod",
		Affects: []string{"root"}, Message: "PreSync Job migrate needs ConfigMap config, which is applied only after it",
		Effect: "the hook never ends", Location: model.Location{File: file, Line: 3}, Chain: chain("PreSync wave 0"), Actionable: true,
		Fix: &model.Fix{
			State: model.Patch, Summary: "run Job migrate in the Sync phase", Diff: udiff.Unified("a/"+file, "b/"+file, text, after),
			Edits:      []model.Edit{{Path: file, Before: []byte(text), After: []byte(after)}},
			Changes:    []model.ChangedLine{{Location: model.Location{File: file, Line: 3}, What: "hook PreSync to Sync"}},
			Reach:      []model.Reached{{App: app, World: "prod", Cluster: argo.InCluster}},
			AfterMerge: []model.Action{{Why: "End the running sync.", Command: "argocd app terminate-op " + app}},
			Checked:    []string{"a fresh render", "a simulated cold boot"}, NotChecked: []string{"a real cluster"}, ChainAfter: chain("wave 1"),
		},
	}
}

// bot is for the head of main as it is now.
func (f *fixture) bot() Bot {
	commit := f.repo.Head("main")
	client, err := github.New(f.repo.Name, github.Options{APIURL: f.github.URL, Token: f.token, Sleep: func(context.Context, time.Duration) error { return nil }})
	if err != nil {
		f.Fatal(err)
	}
	return Bot{Forge: client, Commit: commit, MaxOpenPRs: f.settings.MaxOpenPRs, PullRequests: f.settings.PullRequests, Diagnose: func(_ context.Context, query Query) (*Diagnosis, error) {
		report := &model.Report{}
		for file := range strings.FieldsSeq(f.repo.Git("ls-tree", "-r", "--name-only", commit)) {
			app, text := strings.TrimSuffix(file, ".yaml"), f.repo.File(commit, file)
			report.Apps = append(report.Apps, model.AppReport{Name: app, Rendered: model.Full})
			alerted := slices.ContainsFunc(query.Evidence, func(e model.Evidence) bool { return e.App == app && !e.Recovered })
			if strings.Contains(text, "PreSync") && (alerted || query.Evidence == nil) {
				finding := findingFor(app, text)
				finding.Cause = alerted
				report.Findings = append(report.Findings, finding)
			}
		}
		f.adjust(query, report)
		return &Diagnosis{Report: report, Layout: Layout{Tracks: f.tracks}}, nil
	}}
}

func alert(app string, issue int) Trigger {
	return Trigger{Query: Query{Evidence: []model.Evidence{{App: app, Sync: "OutOfSync"}}}, Issue: issue}
}

func (f *fixture) expect(result *Result, err error, want []State) *Result {
	f.Helper()
	var got []State
	for _, outcome := range result.Outcomes {
		got = append(got, outcome.State)
	}
	if err != nil || !slices.Equal(got, want) {
		f.Fatalf("outcomes %v, want %v; error %v", result.Outcomes, want, err)
	}
	return result
}

func (f *fixture) handle(trigger Trigger, want ...State) *Result {
	f.Helper()
	result, err := f.bot().Handle(f.Context(), trigger)
	return f.expect(result, err, want)
}

func (f *fixture) refresh(want ...State) *Result {
	f.Helper()
	result, err := f.bot().Refresh(f.Context())
	return f.expect(result, err, want)
}

func (f *fixture) onlyPull() githubtest.Pull {
	f.Helper()
	pulls := f.repo.Pulls()
	if len(pulls) != 1 {
		f.Fatalf("%d pull requests, want one", len(pulls))
	}
	return pulls[0]
}

// before runs act once, ahead of the first call that matches.
func (f *fixture) before(method, pathPart string, act func()) {
	done := false
	f.github.Intercept(func(call githubtest.Call) githubtest.Fault {
		if !done && call.Method == method && strings.Contains(call.Path, pathPart) {
			done = true
			act()
		}
		return githubtest.Fault{}
	})
}
