package repair_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/repair/diff"
)

type repairCase struct {
	name     string
	files    map[string]string
	evidence string
	// want is the first finding's rule, verdict and fix state, or "" for no finding.
	want string
	// told must stand in the message, advice or diff, and steps gives where objects are after the patch.
	told  []string
	steps map[string]string
}

func run(t *testing.T, cases []repairCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			opts := engine.Options{Dir: testtool.WriteTree(t, c.files), RepoURLs: []string{repoURL}, Offline: true, Level: model.Latches}
			if c.evidence != "" {
				opts.Evidence, opts.Level = readEvidence(t, c.evidence), ""
			}
			result := fix(t, opts)
			got, told := "", diff.Of(result.Before.Report.Edits, nil).Text
			if findings := result.Before.Report.Findings; len(findings) > 0 {
				first := findings[0]
				got = fmt.Sprint(first.Rule, " ", first.Verdict, " ", first.Fix.State)
				told = strings.Join([]string{first.Message, first.Fix.Advice, first.Fix.Snippet, told}, "\n")
			}
			if got != c.want || strings.HasSuffix(got, "patch") != (len(result.Before.Report.Edits) > 0) {
				t.Fatalf("got %q, want %q\n%s", got, c.want, told)
			}
			for _, text := range c.told {
				if unwanted, negated := strings.CutPrefix(text, "!"); strings.Contains(told, unwanted) == negated {
					t.Errorf("%q doesn't hold of:\n%s", text, told)
				}
			}
			checkShownIsWritten(t, opts.Dir, result.Before.Report)
			checkSteps(t, result, c.steps, told)
		})
	}
}

func checkSteps(t *testing.T, result *repair.Result, want map[string]string, told string) {
	t.Helper()
	steps := map[string]string{}
	for _, nodes := range result.After.Graphs[0].Nodes {
		for _, node := range nodes {
			steps[node.Ref.String()] = node.Step.String()
		}
	}
	for name, step := range want {
		if steps[name] != step {
			t.Errorf("%s is in %q, want %q\n%s", name, steps[name], step, told)
		}
	}
}
