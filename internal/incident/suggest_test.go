package incident

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/model"
)

func TestOnlyAWholePatchIsSuggested(t *testing.T) {
	padding := strings.Repeat("# padding\n", 9)
	for name, c := range map[string]struct {
		adjust func(*model.Fix)
		want   int
	}{
		"in the hunk": {func(*model.Fix) {}, 1},
		"also outside it": {func(fix *model.Fix) {
			fix.Edits[0].After = []byte(strings.Replace(string(fix.Edits[0].After), "image: v1", "image: v2", 1))
		}, 0},
		"also in another file": {func(fix *model.Fix) {
			fix.Edits = append(fix.Edits, model.Edit{Path: "new.yaml", After: []byte("a: 1\n")})
		}, 0},
		"masked": {func(fix *model.Fix) { fix.DiffMasked = true }, 0},
		"with a line that the diff leaves out": {func(fix *model.Fix) {
			fix.Diff = "--- a/shop.yaml\n+++ b/shop.yaml\n"
		}, 0},
		"with a credential": {func(fix *model.Fix) {
			fix.Edits[0].After = []byte(strings.Replace(string(fix.Edits[0].After), "Sync", "Sync # https://me:hunter2@example.com", 1))
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.repo.Commit("main", map[string]string{"shop.yaml": padding + cured})
			head := f.repo.Commit("feature", map[string]string{"shop.yaml": padding + faulty})
			// The merge counts its lines otherwise than the head does.
			f.repo.Commit("main", map[string]string{"shop.yaml": "# new\n# lines\n" + padding + cured})
			change := Change{Number: f.repo.AddPull(githubtest.Pull{Head: "feature", Base: "main"}), Head: head}
			change.After = f.repo.MergeCommit("main", "feature")
			finding := findingFor("shop", f.repo.File(change.After, "shop.yaml"))
			c.adjust(finding.Fix)
			check, err := f.bot().Check(t.Context(), change, nil, &model.Report{Findings: []*model.Finding{finding}})
			reviews := f.repo.Reviews(1)
			if err != nil || len(check.Warnings) > 0 || len(reviews) != c.want {
				t.Fatalf("reviews %+v, warnings %v, error %v", reviews, check.Warnings, err)
			}
			for _, review := range reviews {
				if f.repo.CommitSuggestions("feature", review); f.repo.File("feature", "shop.yaml") != padding+cured {
					t.Errorf("%+v gave:\n%s", review, f.repo.File("feature", "shop.yaml"))
				}
			}
		})
	}
}

func TestSuggestionsGiveThePatchedFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fitted := 0
	for range 2000 {
		var before, after string
		for line := range 1 + random.IntN(8) {
			text := fmt.Sprintf("line %d\n", line%5)
			before += text
			after += []string{text, text, text, "", "new\n", "new\n" + text, text + "new\n"}[random.IntN(7)]
		}
		parts, fits := fitToHunks(model.Edit{Before: []byte(before), After: []byte(after)}, before, []forge.Lines{{First: 1, Last: 99}})
		if !fits {
			continue
		}
		fitted++
		lines := splitLines(before)
		for _, part := range slices.Backward(parts) {
			lines = slices.Replace(lines, part.First-1, part.Last, part.text)
		}
		if got := strings.Join(lines, ""); got != after {
			t.Fatalf("%q with %+v is %q, want %q", before, parts, got, after)
		}
	}
	if fitted < 1800 {
		t.Errorf("only %d of the patches fit", fitted)
	}
}

func TestACommandCountsOnlyOnALineOfItsOwn(t *testing.T) {
	for body, want := range map[string]string{
		"/syncmend retry":                          "retry",
		"Thanks!\r\n  /Syncmend  FIX \r\n":         "fix",
		"/syncmend":                                "help",
		"/syncmend fix it all":                     "help",
		"```\n/syncmend fix\n```\n/syncmend retry": "retry",
		"````\n```\n/syncmend fix\n````":           "",
		"~~~sh\n/syncmend fix":                     "",
		"> /syncmend fix":                          "",
		"    /syncmend fix":                        "",
		"Try /syncmend fix":                        "",
		"/syncmender fix":                          "",
		"<!--\n/syncmend fix\n-->":                 "",
		commandHelp:                                "",
	} {
		if got := CommandIn(body); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}
