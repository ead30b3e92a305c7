package incident

import (
	"errors"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/model"
)

func TestAPersonWhoPushesDuringARebuildKeepsTheirCommit(t *testing.T) {
	f := setUp(t, "shop")
	f.handle(alert("shop", 0), Opened)
	f.repo.Commit("main", map[string]string{"shop.yaml": strings.Replace(faulty, "a: 1", "a: 9", 1)})
	var theirs string
	f.before("PATCH", "/git/refs/", func() { theirs = f.repo.Commit(f.repo.Pulls()[0].Head, map[string]string{"theirs": "1"}) })
	f.refresh(TakenOver)
	if head := f.repo.Head(f.onlyPull().Head); head != theirs {
		t.Errorf("the branch is at %s, not at their commit %s", head, theirs)
	}
}

func TestAnAmendedCommitIsAPersons(t *testing.T) {
	f := setUp(t, "shop")
	f.handle(alert("shop", 0), Opened)
	branch := f.onlyPull().Head
	message := f.repo.Git("log", "-1", "--format=%B", branch)
	tree := f.repo.Commit("scratch", map[string]string{"shop.yaml": cured + "more: 1\n"}) + "^{tree}"
	f.repo.Git("update-ref", "refs/heads/"+branch, f.repo.Git("commit-tree", tree, "-p", "main", "-m", message))
	f.handle(alert("shop", 0), TakenOver)
}

func TestARebuildWorksWhereForcePushesAreForbidden(t *testing.T) {
	f := setUp(t, "shop")
	f.repo.SetRules(githubtest.Rules{NoForcePushes: true})
	f.handle(alert("shop", 0), Opened)
	f.repo.Commit("main", map[string]string{"shop.yaml": strings.Replace(faulty, "a: 1", "a: 9", 1)})
	f.refresh(Updated)
	f.refresh(Unchanged)
	f.repo.Merge(1)
	if got := f.repo.File("main", "shop.yaml"); got != strings.Replace(cured, "a: 1", "a: 9", 1) {
		t.Errorf("merged:\n%s", got)
	}
}

func TestAConflictThatThePatchDoesNotShowIsRebuiltToo(t *testing.T) {
	f := setUp(t, "shop")
	f.repo.Commit("main", map[string]string{"config.yaml": "kind: ConfigMap\nv: 1\n"})
	f.handle(alert("shop", 0), Opened)
	f.repo.Git("update-ref", "refs/heads/main", "main^")
	f.repo.Commit("main", map[string]string{"config.yaml": "kind: ConfigMap\nv: 2\n"})
	f.refresh(Updated)
	if f.repo.MergeCommit("main", f.onlyPull().Head) == "" {
		t.Error("it still conflicts")
	}
}

func TestARunThatLosesEachRaceAddsNothing(t *testing.T) {
	for _, call := range []string{"/git/refs", "/pulls", "/comments"} {
		t.Run(call, func(t *testing.T) {
			f := setUp(t, "shop")
			issue := f.repo.AddIssue("stuck", "")
			f.before("POST", call, func() {
				if _, err := f.bot().Handle(t.Context(), alert("shop", issue)); err != nil {
					t.Error(err)
				}
			})
			if _, err := f.bot().Handle(t.Context(), alert("shop", issue)); err != nil {
				t.Fatal(err)
			}
			if f.onlyPull(); len(f.repo.Comments(issue)) != 1 || len(f.repo.Branches()) != 2 {
				t.Errorf("comments %v, branches %v", f.repo.Comments(issue), f.repo.Branches())
			}
		})
	}
}

func TestRunsThatPassTheCapTogetherGiveWay(t *testing.T) {
	f := setUp(t, "shop", "blog")
	bot := f.bot()
	bot.MaxOpenPRs = 1
	f.before("POST", "/pulls", func() { _, _ = bot.Handle(t.Context(), alert("blog", 0)) })
	result, err := bot.Handle(t.Context(), alert("shop", 0))
	f.expect(result, err, []State{Capped})
	if pulls := f.repo.Pulls(); pulls[0].Closed || !pulls[1].Closed {
		t.Fatalf("pull requests: %+v", pulls)
	}
	f.handle(alert("shop", 0), Opened)
}

func TestAnOldCheckoutNeitherRepeatsAMergedFixNorClosesOne(t *testing.T) {
	f := setUp(t, "shop")
	f.repo.Commit("main", map[string]string{"blog.yaml": cured})
	old := f.bot()
	f.repo.Commit("main", map[string]string{"blog.yaml": faulty})
	f.handle(alert("blog", 0), Opened)
	if _, err := old.Refresh(t.Context()); !errors.Is(err, ErrStale) || f.onlyPull().Closed {
		t.Errorf("a refresh from before the fault: %v", err)
	}

	f.handle(alert("shop", 0), Opened)
	f.repo.EditPull(2, func(pull *githubtest.Pull) { pull.Closed, pull.Merged = true, true })
	if _, err := old.Handle(t.Context(), alert("shop", 0)); !errors.Is(err, ErrStale) || len(f.repo.Pulls()) != 2 {
		t.Errorf("an alert from before the merge: %v", err)
	}
}

func TestTheBaseMayMoveUnlessTheFindingRestsOnWhatChanged(t *testing.T) {
	for file, stale := range map[string]bool{"other.txt": false, "shop.yaml": true, "config.yaml": true} {
		t.Run(file, func(t *testing.T) {
			f := setUp(t, "shop")
			bot := f.bot()
			head := f.repo.Commit("main", map[string]string{file: "changed\n"})
			_, err := bot.Handle(t.Context(), alert("shop", 0))
			if stale && (!errors.Is(err, ErrStale) || !strings.Contains(err.Error(), file) || len(f.github.Writes()) > 0) {
				t.Errorf("error %v, writes %v", err, f.github.Writes())
			}
			if !stale && (err != nil || f.repo.Git("rev-parse", f.onlyPull().Head+"^") != head) {
				t.Errorf("not built on the new head; error %v", err)
			}
		})
	}
}

func TestAFindingThatOnlyEvidenceRaisesSurvivesARefresh(t *testing.T) {
	f := setUp(t, "shop")
	f.adjust = func(query Query, report *model.Report) {
		if len(query.Evidence) == 0 || len(query.Evidence[0].Symptoms) == 0 {
			report.Findings = nil
		}
	}
	trigger := alert("shop", 0)
	trigger.Evidence[0].Symptoms = []model.Symptom{{Sign: model.SignNoNamespace, Text: "namespaces not found"}}
	f.handle(trigger, Opened)
	f.repo.Commit("main", map[string]string{"other.txt": "1"})
	f.refresh(Unchanged)
	f.handle(alert("shop", 0), Unchanged)
	f.repo.Commit("main", map[string]string{"shop.yaml": cured})
	f.refresh(Closed)
}

func TestWhatCannotBeCheckedStaysOpen(t *testing.T) {
	for name, blind := range map[string]func(*model.Report){
		"a broken app":       func(r *model.Report) { r.Apps[1].Broken = true },
		"an unfetched chart": func(r *model.Report) { r.Apps[1].Rendered = model.Catalogued },
		"an Application that doesn't parse": func(r *model.Report) {
			r.Apps, r.Notes = nil, []model.Note{{Message: "not YAML", Location: &model.Location{File: "apps.yaml"}}}
		},
		"a fault that has no patch now": func(r *model.Report) {
			r.Findings = []*model.Finding{findingFor("shop", faulty)}
			r.Findings[0].Fix = &model.Fix{State: model.Advice}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, "shop")
			f.handle(alert("shop", 0), Opened)
			f.adjust = func(_ Query, report *model.Report) { report.Findings = nil; blind(report) }
			f.refresh(Unchanged)
			f.adjust = func(_ Query, report *model.Report) { report.Findings, report.Apps = nil, nil }
			f.refresh(Closed)
		})
	}
}

func TestEvidenceTooLargeToKeepNeverClosesItsPullRequest(t *testing.T) {
	f := setUp(t, "shop")
	trigger := alert("shop", 0)
	trigger.Evidence[0].Text = strings.Repeat("x", 100_000)
	f.handle(trigger, Opened)
	f.refresh(Unchanged)
	f.repo.Commit("main", map[string]string{"shop.yaml": cured})
	f.refresh(Unchanged)
}

func TestAPullRequestThatAPersonReopensIsNotClosedAgain(t *testing.T) {
	f := setUp(t, "shop")
	f.handle(alert("shop", 0), Opened)
	f.repo.Commit("main", map[string]string{"shop.yaml": githubtest.Deleted})
	f.refresh(Closed)
	f.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = false })
	f.refresh(Unchanged)

	f.repo.Commit("main", map[string]string{"shop.yaml": faulty})
	f.handle(alert("shop", 0), Updated)
	f.repo.EditPull(1, func(pull *githubtest.Pull) { pull.Closed = true })
	f.handle(alert("shop", 0), Declined)
}

func TestABareAlertDoesNotUndoWhatAnErrorTextShowed(t *testing.T) {
	f := setUp(t, "shop")
	f.adjust = func(query Query, report *model.Report) {
		if finding := report.Findings[0]; query.Evidence[0].Phase == "Failed" {
			finding.Basis, finding.Fix.Edits[0].After = model.Observed, []byte(cured+"retry: true\n")
		}
	}
	detailed := alert("shop", 0)
	detailed.Evidence[0].Phase = "Failed"
	f.handle(alert("shop", 0), Opened)
	f.handle(detailed, Updated)
	f.handle(alert("shop", 0), Unchanged)
	if body := f.onlyPull().Body; !strings.Contains(body, "**Observed:**") {
		t.Error(body)
	}
}

func TestOnePatchForSeveralFindingsIsOnePullRequest(t *testing.T) {
	f := setUp(t, "shop", "blog")
	f.adjust = func(_ Query, report *model.Report) {
		for _, finding := range report.Findings {
			finding.Fix.Cures = []string{digest("shop")[:8], digest("blog")[:8]}
		}
	}
	f.handle(Trigger{}, Opened)
	f.handle(alert("shop", 0), Unchanged)
	f.handle(alert("blog", 0), Unchanged)
	f.onlyPull()
}

func TestARootCauseThatIsListedTwiceIsProposedOnce(t *testing.T) {
	f := setUp(t, "shop")
	f.adjust = func(_ Query, report *model.Report) {
		duplicate := findingFor("shop", faulty)
		duplicate.Verdict, duplicate.Fix.Edits[0].After = model.Latches, []byte(cured+"retry: true\n")
		report.Findings = append(report.Findings, duplicate)
	}
	f.handle(alert("shop", 0), Opened)
	f.handle(alert("shop", 0), Unchanged)
}

func TestANewIssueIsAddedWithoutLosingAPersonsWords(t *testing.T) {
	f := setUp(t, "shop")
	f.handle(alert("shop", 0), Opened)
	f.repo.EditPull(1, func(pull *githubtest.Pull) {
		pull.Title, pull.Body = "Mine", strings.ReplaceAll("Above.\n"+pull.Body+"\nBelow.", "\n", "\r\n")
	})
	f.handle(alert("shop", f.repo.AddIssue("stuck", "")), Updated)
	f.handle(alert("shop", f.repo.AddIssue("stuck", "")), Updated)
	pull := f.onlyPull()
	if pull.Title != "Mine" || !strings.HasPrefix(pull.Body, "Above.") || !strings.HasSuffix(pull.Body, "For #2, #3. "+footer+"\r\n\r\nBelow.") {
		t.Errorf("%s\n%q", pull.Title, pull.Body)
	}
}

func TestAStrangersMarkersCountForNothing(t *testing.T) {
	f := setUp(t, "shop")
	m := marker{ID: digest("shop")[:8], App: "shop"}
	branch, issue := branchPrefix+m.ID, f.repo.AddIssue("stuck", "")
	f.repo.AddPull(githubtest.Pull{Head: branch, Base: "main", Author: "other[bot]", Fork: "stranger/gitops", Body: m.String()})
	f.repo.AddPull(githubtest.Pull{Head: branch, Base: "main", Author: "stranger", Closed: true, Body: m.String()})
	f.repo.AddPull(githubtest.Pull{Head: "feature", Base: "main", Author: "other[bot]", Body: m.String()})
	forged := commentMarker(issueComment) + "digest=0 -->\nmine"
	f.repo.AddComment(issue, "stranger", forged)
	f.repo.AddComment(issue, "other[bot]", "Quoting:\n"+forged)
	f.handle(alert("shop", issue), Opened)
	if comments := f.repo.Comments(issue); len(comments) != 3 || comments[0].Body != forged {
		t.Errorf("comments: %v", comments)
	}
}

func TestAPersonsTokenAndTheActionShareAPullRequest(t *testing.T) {
	f := setUp(t, "shop")
	f.repo.SetPermission("dev", "write")
	f.token = githubtest.UserToken("dev")
	f.handle(alert("shop", 0), Opened)
	f.token = githubtest.Token
	f.handle(alert("shop", 0), Unchanged)
}

func TestEachBaseBranchHasItsOwnPullRequest(t *testing.T) {
	f := setUp(t, "shop")
	f.handle(alert("shop", 0), Opened)
	staging := f.bot()
	staging.Base, staging.Commit = "staging", f.repo.Commit("staging", map[string]string{"other.txt": "1"})
	result, err := staging.Handle(t.Context(), alert("shop", 0))
	f.expect(result, err, []State{Opened})
	f.repo.Commit("main", map[string]string{"shop.yaml": cured})
	f.refresh(Closed)
	if pull := f.repo.Pulls()[1]; pull.Closed || pull.Base != "staging" {
		t.Errorf("%+v", pull)
	}
}

func TestLineEndsThatGitConvertedAreConvertedBack(t *testing.T) {
	f := setUp(t, "shop")
	f.adjust = func(_ Query, report *model.Report) {
		report.Findings[0] = findingFor("shop", strings.ReplaceAll(faulty, "\n", "\r\n"))
	}
	f.handle(alert("shop", 0), Opened)
	if got := f.repo.File(f.onlyPull().Head, "shop.yaml"); got != cured {
		t.Errorf("%q", got)
	}
}

func TestRecoveredEvidenceStartsNothing(t *testing.T) {
	f := setUp(t, "shop")
	f.handle(Trigger{Query: Query{Evidence: []model.Evidence{{App: "shop", Recovered: true}}}})
	if calls := f.github.Calls(); len(calls) > 0 {
		t.Errorf("calls: %v", calls)
	}
}
