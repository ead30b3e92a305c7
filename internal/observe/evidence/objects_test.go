package evidence

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const (
	liveApp = `{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "%[1]s", "namespace": "argocd"},
		"spec": {"destination": {"name": "in-cluster", "namespace": "shop"}},
		"status": {"sync": {"status": "Synced"}, "health": {"status": "Progressing"},
			"resources": [{"group": "apps", "kind": "Deployment", "namespace": "shop", "name": "%[1]s", "status": "Synced"}]}}`
	liveReplicaSet = `{"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": {"name": "first", "namespace": "shop",
		"annotations": {"argocd.argoproj.io/tracking-id": "web:apps/Deployment:shop/web"},
		"ownerReferences": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}]}}`
	livePod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one", "namespace": "shop", "uid": "u1", "resourceVersion": "%d",
		"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "first"}]},
		"status": {"conditions": [{"type": "Ready", "status": %q}]}}`
	liveEvent = `{"apiVersion": "v1", "kind": "Event", "metadata": {"name": "e", "namespace": "shop"}, "type": "Warning",
		"involvedObject": {"kind": "Pod", "namespace": "shop", "name": "one", "uid": %q}, "message": "secret \"db\" not found"}`
	liveSecret = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db", "namespace": "shop"}, "data": {"url": "hunter2"}}`
)

func together(t *testing.T, files ...string) Observed {
	t.Helper()
	var sources []Observed
	for _, file := range files {
		found, err := ReadAll(strings.NewReader(file))
		testtool.Must(t, err)
		sources = append(sources, found)
	}
	return Together(sources...)
}

func encoded(t *testing.T, value any) string {
	t.Helper()
	data, err := json.MarshalIndent(value, "", " ")
	testtool.Must(t, err)
	return string(data)
}

func TestObjectsInAnyShapeAndOrderGiveOneSnapshot(t *testing.T) {
	pod := fmt.Sprintf(livePod, 9, "False")
	objects := []string{fmt.Sprintf(liveApp, "web"), fmt.Sprintf(liveApp, "api"), liveReplicaSet, pod, fmt.Sprintf(liveEvent, "u1"), liveSecret}
	want := together(t, objects...)
	if got := summarise(want.Apps); got != "argocd/api Synced/Progressing/\n"+
		"argocd/web Synced/Progressing/: no-object:secret apps/Deployment/shop/web > /Secret/shop/db" {
		t.Errorf("the event is not given to its own app alone:\n%s", got)
	}
	pods := want.Snapshot.Pods(kube.Ref{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"})
	if len(pods) != 1 || len(want.Snapshot.Events(pods[0].Ref)) != 1 {
		t.Errorf("the Deployment's pods are %v", pods)
	}
	if keys, known := want.Snapshot.SecretKeys("shop", "db"); !known || !slices.Equal(keys, []string{"url"}) {
		t.Errorf("the Secret's keys are %v", keys)
	}
	if strings.Contains(encoded(t, want), "hunter2") {
		t.Error("the Secret's value is kept")
	}
	backwards := slices.Clone(objects)
	slices.Reverse(backwards)
	typedList := `{"apiVersion": "v1", "kind": "PodList", "items": [` + strings.Replace(pod, `"apiVersion": "v1", "kind": "Pod", `, "", 1) + `]}`
	for name, files := range map[string][]string{
		"backwards":            backwards,
		"a List":               {`{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(objects, ",") + `]}`},
		"YAML documents":       {"---\n" + strings.ReplaceAll(strings.Join(objects, "\n---\nx: y\n---\n"), "\n\t", " ") + "\n---\nkind: none"},
		"a typed list":         append(slices.Delete(slices.Clone(objects), 3, 4), typedList),
		"with an empty List":   append(slices.Clone(objects), `{"apiVersion": "v1", "kind": "List", "items": []}`),
		"with an older pod":    append(slices.Clone(objects), fmt.Sprintf(livePod, 8, "True")),
		"the snapshot as JSON": {encoded(t, want.Snapshot)},
	} {
		if diff := cmp.Diff(encoded(t, want), encoded(t, together(t, files...))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAnEventCountsOnlyWhileItHolds(t *testing.T) {
	app := fmt.Sprintf(liveApp, "web")
	for name, files := range map[string][]string{
		"its pod is ready by now":    {app, liveReplicaSet, fmt.Sprintf(livePod, 1, "True"), fmt.Sprintf(liveEvent, "u1")},
		"it is about an earlier pod": {app, liveReplicaSet, fmt.Sprintf(livePod, 1, "False"), fmt.Sprintf(liveEvent, "u0")},
	} {
		if got := summarise(together(t, files...).Apps); got != "argocd/web Synced/Progressing/" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestObjectsNameTheirAppWithoutAnApplication(t *testing.T) {
	found := together(t, liveReplicaSet, fmt.Sprintf(livePod, 1, "False"), fmt.Sprintf(liveEvent, "u1"))
	if len(found.Apps) != 1 || found.Apps[0].App != "web" {
		t.Errorf("got %s", summarise(found.Apps))
	}
}

func TestUnseenIsNotAbsent(t *testing.T) {
	secret := kube.Ref{Kind: "Secret", Namespace: "shop", Name: "other"}
	stripped := together(t, strings.Replace(liveSecret, `, "data": {"url": "hunter2"}`, "", 1)).Snapshot
	for name, snapshot := range map[string]*model.Snapshot{"nil": nil, "zero": {}, "saved objects": stripped} {
		_, knowsKeys := snapshot.SecretKeys("shop", "db")
		if knowsKeys || snapshot.Absent(secret) || snapshot.HasAll("", "Secret", "shop") || snapshot.Pods(secret) != nil {
			t.Errorf("the %s snapshot knows too much", name)
		}
	}
	taken := together(t, `{"apiVersion": "v1", "kind": "List",
		"syncmend": {"takenAt": "2026-01-01T00:00:00Z", "listed": [{"kind": "Secret", "namespace": "shop"}]},
		"items": [`+liveSecret+`, {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "other", "namespace": "shop"},
			"syncmend": {"cluster": "east"}}]}`).Snapshot
	elsewhere := kube.Ref{Kind: "Secret", Namespace: "blog", Name: "other"}
	if !taken.Absent(secret) || taken.Absent(elsewhere) {
		t.Error("an object is absent only in a scope that was listed")
	}
	if taken.At(argo.Destination{Name: "east"}).Object(secret) == nil || taken.At(argo.Destination{Name: "west"}) != nil {
		t.Error("the clusters are not kept apart")
	}
}

func TestAFailedHydrationIsStuck(t *testing.T) {
	const hydrator = `"sourceHydrator": {"currentOperation": {"phase": "Failed", "message": "failed to push"}}`
	for _, text := range []string{
		`{"kind": "Application", "metadata": {"name": "shop"},
			"status": {"sync": {"status": "Synced"}, "health": {"status": "Healthy"}, ` + hydrator + `}}`,
		`{"app": "shop", "sync": "Synced", "health": "Healthy", "operationState": {` + hydrator + `}}`,
	} {
		if e := readOne(t, text); e.Recovered || len(e.Symptoms) != 1 || !strings.Contains(e.Symptoms[0].Text, "failed to push") {
			t.Errorf("%s gives %+v", text, e)
		}
	}
}
