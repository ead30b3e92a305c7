package rehearse

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
)

func TestWhatARehearsalMakesOfAPatch(t *testing.T) {
	const hook = "waiting for completion of hook batch/Job/migrate"
	settled := func(name string) App { return App{Name: name, Settled: true} }
	lacks := func(what string) App {
		return App{Name: "shop", Message: hook, Details: []string{"Pod migrate: " + what + " not found"}}
	}
	failing := func(attempt string) App {
		return App{Name: "shop", Message: `Job "migrate" is invalid. Retrying attempt #` + attempt}
	}
	stuck := func(apps ...App) *Result { return &Result{Outcome: judge.Stuck, Apps: apps} }
	converged := &Result{Outcome: judge.Converged, Apps: []App{settled("shop"), settled("blog")}}
	undecided := &Result{Outcome: judge.Undecided, Reason: "a request timed out", Apps: []App{lacks(`configmap "config"`)}}
	unrelated := App{Name: "shop", Message: "waiting for healthy state of apps/Deployment/cache"}
	onFault := stuck(lacks(`configmap "config"`), settled("blog"))

	for name, test := range map[string]struct {
		before, after                *Result
		checked, notChecked, refuted string
	}{
		"cured":                        {before: onFault, after: converged, checked: "stuck without the patch, and converges with it"},
		"the fault doesn't show":       {before: converged, after: converged, checked: "converges with the patch", notChecked: "converges without the patch too"},
		"undecided after":              {before: onFault, after: undecided, notChecked: "undecided, as a request timed out"},
		"undecided before":             {before: undecided, after: converged, checked: "converges with the patch", notChecked: "without the patch is undecided"},
		"still stuck on the fault":     {before: onFault, after: onFault, refuted: "still stuck in the same way: " + hook},
		"the same at another attempt":  {before: stuck(failing("2 at 5:20AM.")), after: stuck(failing("3 at 5:21AM.")), refuted: "still stuck"},
		"another app is newly stuck":   {before: onFault, after: stuck(settled("shop"), App{Name: "blog", Message: "no"}), refuted: "blog settles without it"},
		"stuck on the next fault":      {before: onFault, after: stuck(lacks(`secret "key"`)), notChecked: "stuck on something else"},
		"stuck all along on another":   {before: stuck(unrelated), after: stuck(unrelated), notChecked: "Deployment/cache"},
		"an app that is reached later": {before: onFault, after: stuck(settled("shop"), App{Name: "child"}), checked: "settles with it", notChecked: "child is stuck"},
	} {
		t.Run(name, func(t *testing.T) {
			edits := []model.Edit{{Path: "shop/job.yaml"}}
			finding := &model.Finding{
				App:   "shop",
				Chain: []model.Link{{Kind: "Job", Name: "migrate"}, {Kind: "ConfigMap", Name: "config"}},
				Fix:   &model.Fix{State: model.Patch, Diff: "a diff", Edits: edits},
			}
			report := &model.Report{Edits: append([]model.Edit{{Path: "blog/other.yaml"}}, edits...)}
			record(report, []*model.Finding{finding}, test.before, test.after)

			fix := finding.Fix
			for _, pair := range [][2]string{
				{strings.Join(fix.Checked, "\n"), test.checked}, {strings.Join(fix.NotChecked, "\n"), test.notChecked}, {fix.Advice, test.refuted},
			} {
				if got, want := pair[0], pair[1]; !strings.Contains(got, want) || (want == "" && got != "") {
					t.Errorf("got %q, want %q", got, want)
				}
			}
			withheld := fix.State == model.Advice && fix.Diff == "" && fix.Edits == nil && len(report.Edits) == 1
			kept := fix.State == model.Patch && len(report.Edits) == 2
			if refuted := test.refuted != ""; withheld != refuted || kept == refuted || fix.Rehearsal.Refuted != refuted {
				t.Errorf("the fix is %+v, and the edits are %v", fix, report.Edits)
			}
			if fix.Rehearsal.Before != string(test.before.Outcome) || fix.Rehearsal.After != string(test.after.Outcome) {
				t.Errorf("the rehearsal is %+v", fix.Rehearsal)
			}
		})
	}
}
