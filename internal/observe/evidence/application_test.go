package evidence

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func TestAWholeApplication(t *testing.T) {
	crd := kube.Ref{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: "thanosrulers.monitoring.coreos.com"}
	got := readOne(t, statusOf(t, "oversized-crd"))
	got.Symptoms = nil
	want := model.Evidence{
		App: "alerting", AppNamespace: "argocd", Cluster: "https://kubernetes.default.svc", Namespace: "alerting",
		Paths: []string{"manifests/alerting"}, Repo: "https://github.com/example/gitops.git",
		Sync: "OutOfSync", Health: "Healthy", Phase: "Failed", Detailed: true, RetriesSpent: true, Revision: "6b347170986a1e9fcddff3f367de3c0a93db9b92",
		Live: []kube.Ref{{Group: "apps", Kind: "Deployment", Namespace: "alerting", Name: "rule-operator"}}, OutOfSync: []kube.Ref{crd},
		TargetRevision: "main", Since: time.Date(2026, 12, 25, 5, 21, 24, 0, time.UTC),
	}
	want.Compared = []string{want.Revision}
	want.Attempted = []string{want.Revision}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// application writes an automated, OutOfSync app at commit aaaaaaa.
func application(status string) string {
	return "kind: Application\nmetadata: {name: shop}\nspec: {syncPolicy: {automated: {}}}\nstatus:\n  sync: {status: OutOfSync, revision: aaaaaaa}\n  " + status
}

func TestWhatAStatusImplies(t *testing.T) {
	const (
		differs = "resources: [{kind: Service, namespace: shop, name: api, status: OutOfSync}]\n  "
		synced  = "operationState: {phase: Succeeded, message: successfully synced (all tasks run), syncResult: {revision: %s, resources: [%s]}}"
		applied = "{kind: Service, namespace: shop, name: api, status: Synced}"
		idle    = "kind: Application\nmetadata: {name: shop%s}\nspec: {syncPolicy: %s}\nstatus: {sync: {status: OutOfSync}}"
		owned   = ", ownerReferences: [{kind: ApplicationSet}]"
	)
	for _, c := range []struct{ name, text, want string }{
		{"a lasting diff", application(differs + fmt.Sprintf(synced, "aaaaaaa", applied)), "perpetual-diff:perpetual-diff /Service/shop/api"},
		{"a new commit", application(differs + fmt.Sprintf(synced, "bbbbbbb", applied)), ""},
		{"an object that was not synced", application(differs + fmt.Sprintf(synced, "aaaaaaa", "")), ""},
		{"all deleted since", application("health: {status: Missing}\n  " + differs + fmt.Sprintf(synced, "aaaaaaa", applied)), ""},
		{"left to prune", application("resources: [{kind: Service, name: old, status: OutOfSync, requiresPruning: true}]\n  " + fmt.Sprintf(synced, "aaaaaaa", "")),
			"not-ordering:prune /Service//old"},
		{"manual", fmt.Sprintf(idle, "", "{}"), "not-ordering:manual-sync"},
		{"switched off", fmt.Sprintf(idle, "", "{automated: {enabled: false}}"), "not-ordering:manual-sync"},
		{"held by its set", fmt.Sprintf(idle, owned, "{}"), "stage:rollout-step"},
		{"about to sync", fmt.Sprintf(idle, owned, "{automated: {}}"), ""},
		{"being deleted", application("conditions: [{type: DeletionError, message: something holds it}]"), "not-ordering:deletion"},
		{"a mere warning", application("conditions: [{type: OrphanedResourceWarning, message: Application has 3 orphaned resources}]"), ""},
		{"a failed hook that reads Synced", application("operationState: {phase: Failed, syncResult: {resources: " +
			"[{kind: Pod, name: check-aaaaaaa-postsync-1766640000, status: Synced, hookType: PostSync, hookPhase: Failed, message: exit code 3}]}}"),
			"deadline:degraded /Pod//check-"},
		{"a failure hidden behind a wait", application("operationState: {phase: Running, message: waiting for healthy state of /Service/api, syncResult: {resources: " +
			"[{kind: Secret, name: a, status: SyncFailed, message: the moon is full}]}}"),
			"unrecognised:unrecognised /Secret//a; waiting:waiting-health /Service//api"},
		{"a wrong version, which the operation calls an unknown kind", application("operationState: {phase: Failed, message: '" + notServed + "', syncResult: {resources: " +
			`[{status: SyncFailed, message: 'could not find version "v1" of example.com/Pool for requested resource a/b. Version "v2" of example.com/Pool is installed'}]}}`),
			"not-ordering:wrong-version example.com/Pool/a/b > example.com/Pool//"},
		{"health as Argo CD 2 records it", application(`resources: [{kind: Pod, namespace: shop, name: api, health: {status: Degraded, message: 'secret "db" not found'}}]`),
			"no-object:secret /Pod/shop/api > /Secret/shop/db"},
	} {
		if got := describe(readOne(t, c.text).Symptoms); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAnOperationOutlivesItsRevision(t *testing.T) {
	app := kube.Fields(applicationOf(t, "oversized-crd"))
	app.Map("status", "sync")["revision"] = "0000000"
	if e := FromApplication(app); !e.Stale || e.Recovered || len(e.Symptoms) != 1 {
		t.Errorf("still OutOfSync at a new commit: %+v", e)
	}
	app.Map("status", "sync")["status"] = "Synced"
	if e := FromApplication(app); !e.Recovered || e.Symptoms != nil {
		t.Errorf("Synced and Healthy at a new commit: %+v", e)
	}
	app.Map("status", "sync")["revision"] = "6b34717"
	if e := FromApplication(app); e.Stale || e.Recovered {
		t.Errorf("Synced and Healthy, but this commit's sync failed: %+v", e)
	}
	app.Map("status", "sync", "comparedTo", "source")["helm"] = map[string]any{"values": "a: 1"}
	if e := FromApplication(app); !e.Stale {
		t.Errorf("the source changed: %+v", e)
	}
}

func TestSeveralSources(t *testing.T) {
	e := readOne(t, `
kind: Application
metadata: {name: shop}
spec:
  destination: {name: edge}
  sources: [{repoURL: "https://charts.example.com", chart: shop}, {repoURL: "https://bot:hunter2@example.com/a.git", path: extra}]
status:
  sync: {status: OutOfSync, revisions: [1.2.3, aaaaaaa]}
  operationState: {phase: Running, finishedAt: 2026-01-01T00:00:00Z, message: "x (retried 5 times)", syncResult: {revisions: [1.2.3, aaaaaaa]}}`)
	want := model.Evidence{
		App: "shop", Cluster: "edge", Repo: "https://REDACTED@example.com/a.git", Paths: []string{"extra"},
		Sync: "OutOfSync", Phase: "Running", Revision: "aaaaaaa", Detailed: true,
		Compared: []string{"aaaaaaa"}, Attempted: []string{"aaaaaaa"},
	}
	if diff := cmp.Diff(want, e); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyWhatSurelyExistsIsLive(t *testing.T) {
	e := readOne(t, application(`resources:
    - {kind: Service, name: synced, status: Synced}
    - {kind: Service, name: perhaps-absent, status: OutOfSync}
    - {kind: Service, name: has-health, status: OutOfSync, health: {status: Healthy}}
    - {kind: Service, name: deleted, status: OutOfSync, health: {status: Missing}}
    - {kind: Widget, name: global, status: OutOfSync}
  operationState:
    phase: Failed
    syncResult:
      resources:
        - {kind: Service, name: deleted, status: Synced}
        - {kind: Widget, namespace: shop, name: global, status: Synced}
        - {kind: Job, name: hook, status: Synced, hookType: PreSync}
        - {kind: Service, name: refused, status: SyncFailed}`))
	want := []kube.Ref{{Kind: "Service", Name: "synced"}, {Kind: "Service", Name: "has-health"}, {Kind: "Widget", Name: "global"}}
	if diff := cmp.Diff(want, e.Live); diff != "" || len(e.OutOfSync) != 4 {
		t.Errorf("%s\nOutOfSync: %v", diff, e.OutOfSync)
	}
}
