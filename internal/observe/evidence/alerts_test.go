package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func alertsOf(t *testing.T, body string) []Alert {
	t.Helper()
	alerts, err := Alerts([]byte(body))
	if err != nil {
		t.Fatalf("%v in %s", err, body)
	}
	return alerts
}

func TestAlertmanager(t *testing.T) {
	post := sample(t, "alertmanager.json")
	alerts := alertsOf(t, post)
	want := []Alert{{
		Evidence: model.Evidence{
			App: "shop", AppNamespace: "argocd", Cluster: "https://kubernetes.default.svc", Namespace: "store",
			Repo: "git@github.com/example/gitops", Sync: "OutOfSync", Health: "Missing",
		},
		Since: time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC),
	}, {
		Evidence: model.Evidence{App: "blog", Health: "Degraded", Recovered: true}, Resolved: true, Since: time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC),
	}, {
		Evidence: model.Evidence{Text: "wiki and 2 more apps are stuck"}, Since: time.Date(2026, 1, 1, 8, 0, 0, 0, time.UTC),
	}}
	if diff := cmp.Diff(want, alerts, cmpopts.IgnoreFields(Alert{}, "Key")); diff != "" {
		t.Fatal(diff)
	}
	resolved := alertsOf(t, strings.ReplaceAll(post, `"firing"`, `"resolved"`))[0]
	firedAgain := alertsOf(t, strings.ReplaceAll(post, "T10:", "T11:"))[0]
	if !resolved.Resolved || resolved.Key != alerts[0].Key || firedAgain.Key == alerts[0].Key || alerts[1].Key == alerts[0].Key {
		t.Errorf("keys: %+v, resolved %+v, fired again %+v", alerts, resolved, firedAgain)
	}
}

func TestGrafana(t *testing.T) {
	alerts := alertsOf(t, `{"version": "1", "orgId": 1, "title": "[FIRING:4]", "state": "alerting", "message": "ImagePullBackOff", "alerts": [
		{"status": "firing", "labels": {"alertname": "TestAlert", "name": "a"}},
		{"status": "firing", "labels": {"alertname": "DatasourceNoData", "name": "b"}},
		{"status": "firing", "labels": {"alertname": "Stuck", "name": "c"}, "annotations": {"grafana_state_reason": "NoData"}},
		{"status": "firing", "labels": {"alertname": "Stuck", "name": "shop"}, "values": {"A": 1}}]}`)
	if len(alerts) != 1 || !cmp.Equal(alerts[0].Evidence, model.Evidence{App: "shop"}) {
		t.Errorf("got %+v", alerts)
	}
}

func TestPostsThatStartNothing(t *testing.T) {
	for _, body := range []string{`{}`, `null`, `[]`, `"hello"`, `{"alerts": 3}`, `{"alerts": [1, null]}`, `{"app": "<no value>"}`, `{"text": "test"}`} {
		if alerts := alertsOf(t, body); len(alerts) != 0 {
			t.Errorf("%s gives %+v", body, alerts)
		}
	}
	for _, body := range []string{"", "app: shop", `{"app": "shop"`, `{"app": "a "b" c"}`, `{"app": "shop"} x`, strings.Repeat("[", 1e5)} {
		_, err := Alerts([]byte(body))
		if _, ok := errors.AsType[*MalformedError](err); !ok {
			t.Errorf("%.20s gives %v", body, err)
		}
	}
}

func manyAlerts(n int) string {
	var all []string
	for i := range n {
		all = append(all, fmt.Sprintf(`{"status": "firing", "startsAt": "2026-01-01T00:00:00Z", "labels": `+
			`{"name": "app-%d", "sync_status": "OutOfSync", "dest_server": "https://kubernetes.default.svc"}}`, i))
	}
	return `{"alerts": [` + strings.Join(all, ",") + "]}"
}

func TestThousandsOfAlertsKeepTheirIdentities(t *testing.T) {
	keys := map[string]bool{}
	for _, alert := range alertsOf(t, manyAlerts(5000)) {
		keys[alert.Key] = true
	}
	if len(keys) != 5000 {
		t.Errorf("%d different keys", len(keys))
	}
}

func BenchmarkAlerts(b *testing.B) {
	body := []byte(manyAlerts(5000))
	for b.Loop() {
		if _, err := Alerts(body); err != nil {
			b.Fatal(err)
		}
	}
}

// notify renders the template as Argo CD Notifications does: text/template with sprig, and the Application as a map.
func notify(t *testing.T, app map[string]any) string {
	t.Helper()
	var body bytes.Buffer
	err := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Parse(NotificationBody)).Execute(&body, map[string]any{"app": app})
	var keys map[string]any
	if err != nil || json.Unmarshal(body.Bytes(), &keys) != nil || len(keys) > 10 || body.Len() > 64_000 {
		t.Fatalf("no repository_dispatch would take this (%v): %s", err, &body)
	}
	return body.String()
}

func TestTheNotificationKeepsTheDiagnosis(t *testing.T) {
	for _, name := range testtool.ScenariosWithStatus(t) {
		app := applicationOf(t, name)
		want, got := FromApplication(app), alertsOf(t, notify(t, app))[0].Evidence
		if len(want.Symptoms) == 1 && want.Symptoms[0].Sign == model.SignPerpetualDiff {
			want.Symptoms[0].Subject = kube.Ref{} // status.resources is too large to send
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(model.Evidence{}, "Live", "OutOfSync")); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestTheNotificationOfANewAndOfAHugeApp(t *testing.T) {
	bare := map[string]any{"metadata": map[string]any{"name": "shop"}, "spec": map[string]any{}}
	if got := alertsOf(t, notify(t, bare)); len(got) != 1 || got[0].Evidence.App != "shop" || !got[0].Since.IsZero() {
		t.Errorf("got %+v", got)
	}

	app := kube.Fields(applicationOf(t, "namespace-missing"))
	result := app.Map("status", "operationState", "syncResult")
	for _, source := range []kube.Fields{app.Map("spec", "source"), result.Map("source")} {
		source["helm"] = map[string]any{"values": "secret: hunter2"}
	}
	failure := map[string]any{"kind": "Secret", "name": "a", "status": "SyncFailed", "message": strings.Repeat("long ", 1000)}
	for range 500 {
		result["resources"] = append(result["resources"].([]any), failure)
	}
	body := notify(t, app)
	alert := alertsOf(t, body)[0]
	if strings.Contains(body, "hunter2") || alert.Evidence.Symptoms[0].Sign != model.SignNoNamespace ||
		!alert.Since.Equal(timeOf(app.Get("status", "operationState", "startedAt"))) {
		t.Errorf("got %+v from %s", alert, body)
	}
}

func TestTheNotificationOfAHydratedAppNamesItsDrySource(t *testing.T) {
	var app map[string]any
	testtool.Must(t, json.Unmarshal([]byte(`{"metadata": {"name": "shop"},
		"spec": {"sourceHydrator": {"drySource": {"repoURL": "https://example.com/a.git", "path": "shop", "targetRevision": "dry"}}},
		"status": {"sync": {"status": "Synced", "revision": "bbbbbbb"}, "health": {"status": "Healthy"},
			"sourceHydrator": {"lastSuccessfulOperation": {"drySHA": "aaaaaaa", "hydratedSHA": "bbbbbbb"}}}}`), &app))
	for _, e := range []model.Evidence{FromApplication(app), alertsOf(t, notify(t, app))[0].Evidence} {
		got := []any{e.Repo, e.Paths, e.TargetRevision, e.Compared, e.Healthy()}
		if diff := cmp.Diff([]any{"https://example.com/a.git", []string{"shop"}, "dry", []string{"aaaaaaa"}, true}, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOnlyTheStartOfOurRecoveryAlertShowsHealth(t *testing.T) {
	post := func(name, status string) []Alert {
		return alertsOf(t, `{"alerts": [{"status": "`+status+`", "startsAt": "2026-01-01T00:00:00Z",
			"labels": {"alertname": "`+name+`", "name": "shop", "sync_status": "Synced", "health_status": "Healthy"}}]}`)
	}
	if got := post(RecoveryAlert, "firing"); len(got) != 1 || !got[0].Evidence.Healthy() || got[0].Evidence.Since.Year() != 2026 {
		t.Errorf("its start gave %+v", got)
	}
	if got := post(RecoveryAlert, "resolved"); len(got) != 0 {
		t.Errorf("its end gave %+v", got)
	}
	if got := post("ArgoCDAutoSyncDisabled", "firing"); got[0].Evidence.Recovered {
		t.Errorf("another rule gave %+v", got)
	}
}
