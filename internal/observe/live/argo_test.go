package live

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
)

const resourceTree = `{"nodes": [
  {"uid": "1", "group": "apps", "kind": "Deployment", "namespace": "accounts", "name": "accounts", "health": {"status": "Progressing"}},
  {"uid": "2", "group": "apps", "kind": "ReplicaSet", "namespace": "accounts", "name": "accounts-7d9f", "parentRefs": [{"group": "apps", "kind": "Deployment", "name": "accounts"}]},
  {"uid": "3", "kind": "Pod", "namespace": "accounts", "name": "accounts-7d9f-x2k4q", "parentRefs": [{"group": "apps", "kind": "ReplicaSet", "name": "accounts-7d9f"}],
   "health": {"status": "Degraded", "message": "secret \"accounts-db\" not found"}},
  {"uid": "4", "kind": "Loop", "name": "own-parent", "parentRefs": [{"kind": "Loop", "name": "own-parent"}], "health": {"status": "Unknown"}}]}`

const managedResources = `{"items": [
  {"group": "apps", "kind": "Deployment", "namespace": "accounts", "name": "accounts",
   "liveState": "{\"apiVersion\": \"apps/v1\", \"kind\": \"Deployment\", \"metadata\": {\"name\": \"accounts\", \"namespace\": \"accounts\"}}"},
  {"kind": "Secret", "namespace": "accounts", "name": "accounts-db", "liveState": "null"}]}`

// argoStandIn serves the part of the Argo CD API that is read, under a root path.
func argoStandIn(t *testing.T) Options {
	stuck := scenario(t, "wave-deployment-before-secret")
	delete(stuck, "kind")
	delete(stuck, "apiVersion")
	answer := func(value any) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(value) }
	}
	const apps = "GET /argo/api/v1/applications"
	mux := http.NewServeMux()
	mux.Handle(apps, answer(kube.Fields{"items": []any{scenario(t, "wave-pvc-immediate"), stuck}}))
	mux.Handle(apps+"/accounts", answer(stuck))
	mux.Handle(apps+"/accounts/managed-resources", answer(json.RawMessage(managedResources)))
	mux.HandleFunc("GET /argo/api/v1/projects/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message": "permission denied"}`, http.StatusForbidden)
	})
	mux.Handle(apps+"/accounts/resource-tree", answer(json.RawMessage(resourceTree)))
	mux.HandleFunc(apps+"/accounts/events", func(w http.ResponseWriter, r *http.Request) {
		var items []any
		if q := r.URL.Query(); q.Get("resourceUID") == "3" && q.Get("resourceName") == "accounts-7d9f-x2k4q" && q.Get("appNamespace") == "argocd" {
			items = append(items, event("Warning", "v1", "Pod", "accounts-7d9f-x2k4q", `MountVolume.SetUp failed for volume "c" : configmap "settings" not found`, later()))
			kube.AsFields(items[0]).Map("involvedObject")["namespace"] = "accounts"
			kube.AsFields(items[0]).Map("metadata")["namespace"] = "accounts"
		}
		answer(kube.Fields{"items": items})(w, r)
	})
	mux.HandleFunc(apps+"/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message": "permission denied"}`, http.StatusForbidden)
	})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.Query().Has("refresh") {
			t.Errorf("%s %s is more than a read", r.Method, r.URL)
		}
		if token := r.Header.Get("Authorization"); token != "Bearer read-only" {
			http.Error(w, `{"message": "invalid session: `+token+`"}`, http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	dir := testtool.WriteTree(t, map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	return Options{
		ArgoServer: strings.TrimPrefix(server.URL, "https://") + "/argo/", Token: "read-only\n", CAFile: filepath.Join(dir, "ca.pem"), Now: later,
		Warn: func(message string) { t.Errorf("warned: %s", message) },
	}
}

func TestArgoAPI(t *testing.T) {
	opts := argoStandIn(t)
	const want = "waiting-health Deployment accounts; configmap Deployment accounts ConfigMap settings; secret Deployment accounts Secret accounts-db"
	found, err := Survey(t.Context(), opts)
	if err != nil || describe(found.Apps[0]) != want {
		t.Fatalf("Survey gives %+v, %v", found.Apps, err)
	}
	deployment := kube.Ref{Group: "apps", Kind: "Deployment", Namespace: "accounts", Name: "accounts"}
	if seen := found.Snapshot.Object(deployment); seen.Partial || seen.Health != "Progressing" || len(found.Snapshot.Pods(deployment)) != 1 {
		t.Errorf("the Deployment is %+v, with the pods %v", seen, found.Snapshot.Pods(deployment))
	}
	if !found.Snapshot.Absent(kube.Ref{Kind: "Secret", Namespace: "accounts", Name: "accounts-db"}) {
		t.Error("the Secret that Argo CD found missing is not absent")
	}
	if got := strings.Join(found.Snapshot.MissingPermissions(), "; "); got != "projects, get, default" {
		t.Errorf("the missing permissions are %q", got)
	}
	if all, err := Stuck(t.Context(), opts); err != nil || len(all) != 1 || all[0].App != "accounts" {
		t.Errorf("Stuck gives %+v, %v", all, err)
	}
	if e, err := App(t.Context(), opts, "argocd/accounts"); err != nil || describe(e) != "waiting-health Deployment accounts" {
		t.Errorf("App gives %+v, %v", e, err)
	}
	if _, err := App(t.Context(), opts, "absent"); !errors.Is(err, ErrNotFound) {
		t.Errorf("an absent app gives %v", err)
	}
}

func TestArgoAPIRefusals(t *testing.T) {
	wrongToken, untrusted := argoStandIn(t), argoStandIn(t)
	wrongToken.Token, untrusted.CAFile = "hunter2", ""
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	other := serve(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for want, opts := range map[string]Options{
		"401 Unauthorized":  wrongToken,
		"unknown authority": untrusted,
		"302 Found":         {Token: "hunter2", ArgoServer: serve(http.RedirectHandler(other, http.StatusFound).ServeHTTP)},
		"a login page":      {ArgoServer: serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") })},
		"host name or":      {ArgoServer: "ftp://127.0.0.1"},
	} {
		if _, err := Stuck(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no token", err, want)
		}
	}
}
