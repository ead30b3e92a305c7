package rehearse

import (
	"cmp"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
)

func chainOf(kindsAndNames ...string) *model.Finding {
	finding := &model.Finding{App: "shop"}
	for i := 0; i < len(kindsAndNames); i += 2 {
		finding.Chain = append(finding.Chain, model.Link{Kind: kindsAndNames[i], Name: kindsAndNames[i+1]})
	}
	return finding
}

func TestWhatARehearsalMakesOfAPatch(t *testing.T) {
	const (
		hook     = "waiting for completion of hook batch/Job/migrate"
		failed   = "one or more synchronization tasks completed unsuccessfully, reason: "
		noConfig = `Pod migrate: configmap "config" not found`
	)
	settled := func(name string) App { return App{Name: name, Settled: true} }
	shop := func(message string, details ...string) App {
		return App{Name: "shop", Message: message, Details: details}
	}
	stuck := func(apps ...App) *Result { return &Result{Outcome: judge.Stuck, Apps: apps} }
	converged := &Result{Outcome: judge.Converged, Apps: []App{settled("shop"), settled("blog")}}
	undecided := &Result{Outcome: judge.Undecided, Reason: "a request timed out", Apps: []App{shop(hook, noConfig)}}
	onFault := stuck(shop(hook, noConfig), settled("blog"))
	foreseen := stuck(shop(hook, noConfig))
	foreseen.heldUp = map[string]bool{"shop": true}
	unrelated := stuck(shop("waiting for healthy state of apps/Deployment/cache"))
	noProject := stuck(shop("Application referencing project team which does not exist"))
	differs := stuck(shop("successfully synced (all tasks run)", "Service web is still OutOfSync"))
	refused := stuck(shop(`ConfigMap "ports" is invalid: cannot convert int64 to string`))

	for name, test := range map[string]struct {
		finding                      *model.Finding
		at                           kube.Ref
		before, after                *Result
		checked, notChecked, refuted string
	}{
		"cured": {before: onFault, after: converged, checked: "stuck without the patch, and converges with it"},
		"the fault doesn't show": {
			before: converged, after: converged,
			checked: "converges with the patch", notChecked: "converges without the patch too",
		},
		"undecided after": {before: onFault, after: undecided, notChecked: "undecided, as a request timed out"},
		"undecided before": {
			before: undecided, after: converged,
			checked: "converges with the patch", notChecked: "without the patch is undecided",
		},
		"still stuck on the fault":       {before: onFault, after: onFault, refuted: "on the same fault: " + hook},
		"on the fault, undecided before": {before: undecided, after: onFault, refuted: noConfig},
		"on the fault, in another phase": {
			before: onFault, after: stuck(shop("waiting for healthy state of batch/Job/migrate", noConfig)),
			refuted: noConfig,
		},
		"on the fault, at another attempt": {
			before:  stuck(shop(`Job "migrate" is invalid. Retrying attempt #2 at 5:20AM.`)),
			after:   stuck(shop(`Job "migrate" is invalid (retried 5 times).`)),
			refuted: "still stuck",
		},
		"on the fault, with its errors in another order": {
			before:  stuck(shop(failed + `Job "migrate" is invalid,Secret "a" is invalid. Retrying attempt #1 at 5:20AM.`)),
			after:   stuck(shop(failed + `Secret "a" is invalid,Job "migrate" is invalid (retried 5 times).`)),
			refuted: `Job "migrate" is invalid; Secret "a" is invalid.`,
		},
		"still without its project": {
			finding: chainOf("Application", "shop", "AppProject", "team"),
			before:  noProject, after: noProject, refuted: "project team",
		},
		"still OutOfSync": {
			finding: &model.Finding{
				App: "shop", Differences: []model.Difference{{Object: kube.Ref{Kind: "Service", Name: "web"}}},
			},
			before: differs, after: differs, refuted: "Service web is still OutOfSync",
		},
		"still refused": {
			finding: chainOf(), at: kube.Ref{Kind: "ConfigMap", Name: "ports"},
			before: refused, after: refused, refuted: "is invalid",
		},
		"another app is newly stuck": {
			before: onFault, after: stuck(settled("shop"), App{Name: "blog", Message: "no"}),
			refuted: "blog settles without it",
		},
		"stuck on the next fault": {
			before: onFault, after: stuck(shop(hook, `Pod migrate: secret "key" not found`)), notChecked: `secret "key"`,
		},
		"held up by a fault that another patch cures": {before: onFault, after: foreseen, notChecked: "stuck with the patch"},
		"stuck all along on another":                  {before: unrelated, after: unrelated, notChecked: "Deployment/cache"},
		"an app that is reached later": {
			before: onFault, after: stuck(settled("shop"), App{Name: "child"}),
			checked: "settles with it", notChecked: "child is stuck",
		},
	} {
		t.Run(name, func(t *testing.T) {
			edits := []model.Edit{{Path: "shop/job.yaml"}}
			finding := cmp.Or(test.finding, chainOf("Job", "migrate", "ConfigMap", "config"))
			finding.Fix = &model.Fix{State: model.Patch, Diff: "a diff", Edits: edits}
			fault := &model.Fault{At: model.Anchor{Object: &model.Object{Ref: test.at}}}
			report := &model.Report{Edits: append([]model.Edit{{Path: "blog/other.yaml"}}, edits...)}
			pair{test.before, test.after}.record(report, []*engine.Ruling{rulingOf(fault, finding)})

			fix := finding.Fix
			expectText(t, strings.Join(fix.Checked, "\n"), test.checked)
			expectText(t, strings.Join(fix.NotChecked, "\n"), test.notChecked)
			expectText(t, fix.Advice, test.refuted)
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

// expectText takes an empty want to mean that there must be no text.
func expectText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || (want == "" && got != "") {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFindingOfAnotherWorldIsNotCalledRehearsed(t *testing.T) {
	var cured []*engine.Ruling
	for _, world := range []string{"prod", "staging"} {
		finding := &model.Finding{App: "shop", World: world, Fix: &model.Fix{State: model.Patch}}
		cured = append(cured, rulingOf(&model.Fault{}, finding))
	}
	pair{
		before: &Result{World: "prod", Outcome: judge.Stuck, Apps: []App{{Name: "shop"}}},
		after:  &Result{World: "prod", Outcome: judge.Converged, Apps: []App{{Name: "shop", Settled: true}}},
	}.record(&model.Report{}, cured)

	if prod := cured[0].Finding.Fix; prod.Rehearsal.After != "converged" || len(prod.Checked) != 1 {
		t.Errorf("prod has %+v", prod)
	}
	if staging := cured[1].Finding.Fix; staging.Rehearsal.After != "undecided" || len(staging.Checked) != 0 {
		t.Errorf("staging has %+v", staging)
	}
}

func rulingOf(fault *model.Fault, finding *model.Finding) *engine.Ruling {
	ruling := &engine.Ruling{Finding: finding}
	ruling.Fault = fault
	return ruling
}
