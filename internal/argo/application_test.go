package argo

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
)

func decodeYAML(t *testing.T, text string) (Application, kube.Fields) {
	t.Helper()
	var manifest kube.Fields
	if err := yaml.Unmarshal([]byte(text), &manifest); err != nil {
		t.Fatal(err)
	}
	return DecodeApplication(manifest), manifest
}

func expect(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestSourcesFollowArgoCDsPrecedence(t *testing.T) {
	for spec, want := range map[string][]string{
		`{}`:                               nil,
		`{source: {path: a}}`:              {"spec.source a"},
		`{source: {path: a}, sources: []}`: {"spec.source a"},
		`{source: {path: a}, sources: [{path: b}, {path: c}]}`: {"spec.sources[0] b", "spec.sources[1] c"},
		`{sources: [null, oops, {path: c}]}`:                   {"spec.sources[2] c"},
		`{source: {path: a}, sources: [{path: b}], sourceHydrator: {drySource: {path: d}}}`: {
			"spec.sourceHydrator.drySource d",
		},
	} {
		app, manifest := decodeYAML(t, "spec: "+spec)
		var got []string
		for _, source := range app.Spec.Sources() {
			got = append(got, source.At.String()+" "+source.Path)
			expect(t, spec, kube.AsFields(manifest.At(source.At)), source.Fields)
		}
		expect(t, spec, want, got)
		expect(t, spec, app.Spec.Sources(), SourcesOf(manifest))
	}
}

func TestAutomated(t *testing.T) {
	for policy, want := range map[string]bool{
		`{}`:                            false,
		`{automated: null}`:             false,
		`{automated: true}`:             false,
		`{automated: {}}`:               true,
		`{automated: {enabled: null}}`:  true,
		`{automated: {enabled: true}}`:  true,
		`{automated: {enabled: false}}`: false,
	} {
		app, _ := decodeYAML(t, "spec: {syncPolicy: "+policy+"}")
		expect(t, policy, want, app.Spec.Automated())
	}
}

func TestRetryGetsArgoCDsDefaults(t *testing.T) {
	for block, want := range map[string]*Retry{
		`null`: nil,
		`{}`:   {Duration: 5 * time.Second, Factor: 2, MaxDuration: 3 * time.Minute},
		`{limit: -1, refresh: true, backoff: {duration: "10", factor: 3, maxDuration: 1h}}`: {
			Limit: -1, Duration: 10 * time.Second, Factor: 3, MaxDuration: time.Hour, Refresh: true,
		},
	} {
		app, _ := decodeYAML(t, "spec: {syncPolicy: {retry: "+block+"}}")
		expect(t, block, want, app.Spec.Retry())
	}
}

func TestInCluster(t *testing.T) {
	for cluster, want := range map[string]bool{
		"in-cluster":                     true,
		"https://kubernetes.default.svc": true,
		"https://kubernetes.default.svc.cluster.local:443/": true,
		"https://kubernetes.default.svc.example.com":        false,
		"prod": false,
		"":     false,
	} {
		expect(t, cluster, want, IsInCluster(cluster))
	}
}

func TestAWrongTypeIsReportedOnceAndTheRestKept(t *testing.T) {
	app, _ := decodeYAML(t, `
metadata: {name: shop}
spec:
  destination: prod
  source: {path: shop, targetRevision: 1.2}
  ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]
  syncPolicy: {syncOptions: [{a: b}, Replace=true], retry: {limit: 4, backoff: {duration: soon}}}
`)
	var got []string
	for _, err := range app.Errors {
		got = append(got, err.Error())
	}
	expect(t, "errors", []string{
		"spec.destination must be a map, and is a string",
		"spec.syncPolicy.syncOptions[0] must be a string, and is a map",
		"spec.source.targetRevision must be a string, and is a number",
		"spec.syncPolicy.retry.backoff.duration must be a duration such as 30s, and is a string",
	}, got)
	expect(t, "name", "shop", app.Name)
	expect(t, "path", "shop", app.Spec.Sources()[0].Path)
	expect(t, "option", true, app.Spec.HasOption(Replace))
	expect(t, "limit", 4, app.Spec.Retry().Limit)
	expect(t, "ignored", []IgnoreDifference{{
		Ref: kube.Ref{Group: "apps", Kind: "Deployment"}, JSONPointers: []string{"/spec/replicas"},
	}}, app.Spec.IgnoreDifferences)
}

func TestStatus(t *testing.T) {
	app, _ := decodeYAML(t, `
metadata: {ownerReferences: [{kind: ApplicationSet, name: fleet}]}
status:
  sync: {status: OutOfSync, revisions: [bbb, 1.0.0], comparedTo: {source: {path: new}}}
  health: {status: Missing}
  conditions: [{type: SyncError, message: failed}]
  resources: [{kind: Secret, name: db, status: OutOfSync, syncWave: 1, health: {status: Missing}}]
  operationState:
    phase: Running
    startedAt: "2026-01-02T03:04:05Z"
    retryCount: 2
    operation: {initiatedBy: {automated: true}, sync: {revision: main}}
    syncResult:
      revision: aaa
      source: {path: old}
      resources: [{group: batch, kind: Job, name: migrate, status: Synced, hookType: PreSync, hookPhase: Running}]
`)
	expect(t, "errors", []FieldError(nil), app.Errors)
	expect(t, "set", "fleet", app.Set)
	expect(t, "spec", false, app.Spec.Present)
	expect(t, "status", Status{
		Compared: true, Sync: OutOfSync, Health: Missing, Revisions: []string{"bbb", "1.0.0"}, SourceChanged: true,
		Conditions: []Condition{{Type: "SyncError", Message: "failed"}},
		Resources: []ResourceStatus{
			{Ref: kube.Ref{Kind: "Secret", Name: "db"}, Status: OutOfSync, Health: Missing, Wave: 1},
		},
		Operation: OperationState{
			Phase: Running, StartedAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), RetryCount: 2, Automated: true,
			RequestedRevisions: []string{"main"}, Revisions: []string{"aaa"},
			Results: []ResourceResult{{
				Ref:    kube.Ref{Group: "batch", Kind: "Job", Name: "migrate"},
				Status: ResultSynced, HookType: "PreSync", HookPhase: Running,
			}},
		},
	}, app.Status)
}
