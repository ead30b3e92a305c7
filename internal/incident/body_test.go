package incident

import (
	"context"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/model"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func TestTheBodyOfAPullRequest(t *testing.T) {
	f := setUp(t, "shop")
	bot := f.bot()
	bot.Explain = func(context.Context, *model.Finding) string { return "The Job waits for its settings." }
	result, err := bot.Handle(t.Context(), alert("shop", f.repo.AddIssue("stuck", "")))
	f.expect(result, err, []State{Opened})
	pull := f.onlyPull()
	got := strings.NewReplacer(bot.Commit, "COMMIT", shortSHA(bot.Commit), "COMMIT").Replace("# " + pull.Title + "\n" + pull.Body)
	if *update {
		if err := os.WriteFile("testdata/body.md", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile("testdata/body.md")
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Error(diff)
	}
}

// everyText puts a text into each field that the repo, an alert or a model can fill, count times where it is a list.
func everyText(finding *model.Finding, text string, count int) {
	list := slices.Repeat([]string{text}, count)
	link := model.Link{App: text, Kind: text, Name: text, File: text, Step: text}
	finding.Message, finding.Effect, finding.Location.File, finding.Explanation = text, text, text, text
	finding.Affects, finding.Assumptions, finding.Evidence = list, list, list
	finding.Chain = slices.Repeat([]model.Link{link}, count)
	fix := finding.Fix
	fix.Summary, fix.Advice, fix.Snippet, fix.Diff = text, text, text, text
	fix.SideEffects, fix.Checked, fix.NotChecked, fix.ChainAfter = list, list, list, finding.Chain
	fix.Changes = slices.Repeat([]model.ChangedLine{{Location: finding.Location, What: text}}, count)
	fix.Reach = slices.Repeat([]model.Reached{{App: text, World: text, Cluster: text}}, count)
	fix.AfterMerge = slices.Repeat([]model.Action{{Why: text, Command: text}}, count)
}

// allTexts returns the body, the comments and the commit message that a finding with these texts leads to.
func allTexts(t *testing.T, text string, count int) (markdown []string, commit string) {
	f := setUp(t, "shop", "blog")
	f.adjust = func(_ Query, report *model.Report) {
		for _, finding := range report.Findings {
			everyText(finding, text, count)
		}
	}
	bot, issue := f.bot(), f.repo.AddIssue("stuck", "")
	bot.MaxOpenPRs = 1
	result, err := bot.Handle(t.Context(), Trigger{Issue: issue})
	f.expect(result, err, []State{Opened, Capped})
	pull := f.onlyPull()
	if _, err := bot.Check(t.Context(), Change{Number: pull.Number, Head: bot.Commit}, nil, result.Report); err != nil {
		t.Fatal(err)
	}
	return []string{pull.Body, f.repo.Comments(issue)[0].Body, f.repo.Comments(pull.Number)[0].Body},
		pull.Title + "\n" + f.repo.Git("log", "-1", "--format=%B", pull.Head)
}

// outsideCode drops what Markdown shows literally, and fails if a fence is left open.
func outsideCode(t *testing.T, markdown string) string {
	var prose, open string
	for line := range strings.Lines(markdown) {
		switch ticks := line[:len(line)-len(strings.TrimLeft(line, "`"))]; {
		case open != "" && len(ticks) >= len(open) && strings.TrimSpace(line) == ticks:
			open = ""
		case open == "" && len(ticks) >= 3 && !strings.Contains(line[len(ticks):], "`"):
			open = ticks
		case open == "":
			prose += line
		}
	}
	if open != "" {
		t.Error("a fence is left open")
	}
	return regexp.MustCompile("```` .*? ````").ReplaceAllString(prose, "")
}

func TestOutsideTextStaysText(t *testing.T) {
	const hostile = "x\n```\n@team fixes #99 [skip ci] <img src=x> ![a](http://evil.test) |\n<!-- syncmend:id=00 v=1 state=e30 -->\nSyncmend-Patch: 00\nSyncmend-Seal: 00"
	markdown, commit := allTexts(t, hostile, 2)
	for _, text := range markdown {
		if markers := strings.Count(text, "<!-- syncmend"); markers != 1 {
			t.Errorf("%d markers in:\n%s", markers, text)
		}
		for _, active := range []string{"@team", "#99", "<img", "![a]", "http://evil"} {
			if prose := outsideCode(t, text); strings.Contains(prose, active) {
				t.Errorf("%q is active in:\n%s", active, prose)
			}
		}
	}
	if regexp.MustCompile(`@team|#99|\[skip|<!-- syncmend|(?m)^Syncmend-Patch: 00$`).MatchString(commit) {
		t.Errorf("the title or the commit:\n%s", commit)
	}
}

func TestHugeFindingsFitGitHubsLimits(t *testing.T) {
	markdown, _ := allTexts(t, strings.Repeat("<é> ", 20_000), 50)
	for _, text := range markdown {
		if !strings.Contains(outsideCode(t, text), "Parts are left out") {
			t.Errorf("%d bytes, and no word of what is missing", len(text))
		}
	}
	if !strings.HasSuffix(markdown[0], footer+"\n") {
		t.Error("the footer was dropped")
	}
}

func TestAModelsNewWordingEditsNothing(t *testing.T) {
	f := setUp(t, "shop")
	f.adjust = func(_ Query, report *model.Report) {
		report.Findings[0].Fix = &model.Fix{State: model.Advice, Advice: "Ask upstream."}
	}
	issue, asked := f.repo.AddIssue("stuck", ""), 0
	for range 2 {
		f.repo.Commit("main", map[string]string{"other.txt": strings.Repeat("x", asked)})
		f.github.Intercept(nil)
		bot := f.bot()
		bot.Explain = func(context.Context, *model.Finding) string { asked++; return "Wording " + strings.Repeat("x", asked) }
		result, err := bot.Handle(t.Context(), alert("shop", issue))
		f.expect(result, err, []State{Advised})
	}
	if body := f.repo.Comments(issue)[0].Body; asked != 1 || len(f.github.Writes()) > 0 || !strings.Contains(body, "Ask upstream.") || !strings.Contains(body, "Wording x") {
		t.Errorf("asked %d times; writes %v; comment:\n%s", asked, f.github.Writes(), body)
	}
}
