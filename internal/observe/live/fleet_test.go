package live

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
)

// A fleet stands in for both APIs, with many Applications. The first few are Degraded, each in its own namespace.
type fleet struct {
	apps, stuck int
	url         string
	requests    atomic.Int64
}

const (
	objectsPerApp = 20
	fleetRepo     = "https://github.com/example/gitops.git"
)

func serveFleet(t testing.TB, apps, stuck int) *fleet {
	f := &fleet{apps: apps, stuck: stuck}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		if r.Method != http.MethodGet {
			t.Errorf("%s %s is more than a read", r.Method, r.URL)
		}
		f.answer(w, r)
	}))
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *fleet) ways(t testing.TB) map[string]Options {
	const config = "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: %q}}]\n"
	dir := testtool.WriteTree(t, map[string]string{"kubeconfig": fmt.Sprintf(config, f.url)})
	return map[string]Options{
		"kubeconfig":    {Kubeconfig: filepath.Join(dir, "kubeconfig")},
		"argocd-server": {ArgoServer: f.url},
	}
}

func fleetSpec(name string) string {
	return fmt.Sprintf(`{"project": "default", "source": {"repoURL": %q, "path": "services/%[2]s", "targetRevision": "HEAD"},
		"destination": {"server": "https://kubernetes.default.svc", "namespace": %[2]q}, "syncPolicy": {"automated": {}}}`, fleetRepo, name)
}

// application has the bulk of a real one: its objects twice, ten past syncs, managedFields and a last-applied copy.
func (f *fleet) application(i int) string {
	name, health := fmt.Sprint("app-", i), "Healthy"
	if i < f.stuck {
		health = "Degraded"
	}
	const revision = `"revision": "e293af237503e0dcd70f3518ed37b6eba806346a"`
	var resources, results, history []string
	for n := range objectsPerApp {
		object := fmt.Sprintf(`"kind": "ConfigMap", "name": "settings-%d"`, n)
		if n == 0 {
			object = `"group": "apps", "kind": "Deployment", "name": "web"`
		}
		object += fmt.Sprintf(`, "version": "v1", "namespace": %q, "status": "Synced"`, name)
		resources = append(resources, "{"+object+"}")
		results = append(results, "{"+object+`, "hookPhase": "Running", "syncPhase": "Sync", "message": "configmap/settings unchanged"}`)
	}
	for n := range 10 {
		history = append(history, fmt.Sprintf(`{"id": %d, %s, "deployedAt": "2026-01-01T00:00:00Z", "source": %s}`, n, revision, fleetSpec(name)))
	}
	applied, _ := json.Marshal(`{"spec": ` + fleetSpec(name) + "}")
	manager := `{"manager": "argocd", "fieldsV1": {"f:spec": {".": {}, "f:project": {}, "f:source": {"f:path": {}, "f:repoURL": {}}}}}`
	return fmt.Sprintf(`{"metadata": {"name": %q, "namespace": "argocd", "managedFields": [%[2]s, %[2]s, %[2]s],
		"annotations": {"kubectl.kubernetes.io/last-applied-configuration": %s}}, "spec": %s,
		"status": {"sync": {"status": "Synced", %[5]s, "comparedTo": %[4]s}, "health": {"status": %[6]q}, "resources": [%s], "history": [%s],
			"operationState": {"phase": "Succeeded", "syncResult": {%[5]s, "resources": [%[9]s]}}}}`,
		name, manager, applied, fleetSpec(name), revision, health,
		strings.Join(resources, ","), strings.Join(history, ","), strings.Join(results, ","))
}

func (f *fleet) answer(w io.Writer, r *http.Request) {
	parts := strings.Split(r.URL.Path, "/")
	last, beforeLast := parts[len(parts)-1], parts[len(parts)-2]
	const pod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web-1", "namespace": %q,
		"ownerReferences": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}]}}`
	switch {
	case last == "applications":
		f.listApplications(w, r)
	case last == "v1":
		fmt.Fprint(w, `{"resources": [{"name": "deployments", "kind": "Deployment", "namespaced": true},
			{"name": "configmaps", "kind": "ConfigMap", "namespaced": true}, {"name": "namespaces", "kind": "Namespace"}]}`)
	case beforeLast == "deployments" || beforeLast == "configmaps":
		kind := map[string]string{"deployments": `"apps/v1", "kind": "Deployment"`, "configmaps": `"v1", "kind": "ConfigMap"`}[beforeLast]
		fmt.Fprintf(w, `{"apiVersion": %s, "metadata": {"name": %q, "namespace": %q}}`, kind, last, parts[len(parts)-3])
	case beforeLast == "namespaces":
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q}}`, last)
	case last == "pods":
		fmt.Fprintf(w, `{"items": [`+pod+`]}`, beforeLast)
	case last == "resource-tree":
		fmt.Fprintf(w, `{"nodes": [{"uid": "1", "kind": "Pod", "namespace": %q, "name": "web-1", "health": {"status": "Degraded"},
			"parentRefs": [{"group": "apps", "kind": "Deployment", "name": "web"}]}]}`, beforeLast)
	case last == "resource":
		_ = json.NewEncoder(w).Encode(map[string]string{"manifest": fmt.Sprintf(pod, path.Base(path.Dir(r.URL.Path)))})
	default:
		fmt.Fprint(w, `{"items": []}`)
	}
}

// listApplications pages only when it is asked to, as Argo CD's API never is.
func (f *fleet) listApplications(w io.Writer, r *http.Request) {
	start, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	end, next := f.apps, ""
	if limit, _ := strconv.Atoi(r.URL.Query().Get("limit")); limit > 0 && start+limit < f.apps {
		end = start + limit
		next = strconv.Itoa(end)
	}
	fmt.Fprintf(w, `{"metadata": {"continue": %q}, "items": [%s`, next, f.application(start))
	for i := start + 1; i < end; i++ {
		fmt.Fprint(w, ",", f.application(i))
	}
	fmt.Fprint(w, "]}")
}

func TestRequestsGrowWithTheStuckAppsAlone(t *testing.T) {
	// With 300 apps, the list of Applications takes one more request through a kubeconfig.
	for way, morePages := range map[string]int64{"kubeconfig": 1, "argocd-server": 0} {
		requests := func(apps, stuck int) int64 {
			f := serveFleet(t, apps, stuck)
			opts := f.ways(t)[way]
			opts.Warn = func(message string) { t.Errorf("warned: %s", message) }
			found, err := Survey(t.Context(), opts)
			testtool.Must(t, err)
			lastStuck := kube.Ref{Group: "apps", Kind: "Deployment", Namespace: fmt.Sprint("app-", stuck-1), Name: "web"}
			if len(found.Apps) != apps || len(found.Snapshot.Pods(lastStuck)) != min(stuck, 1) {
				t.Fatalf("%s: %d apps of %d are seen, and the pods %v", way, len(found.Apps), apps, found.Snapshot.Pods(lastStuck))
			}
			return f.requests.Load()
		}
		none, one, two, ten := requests(20, 0), requests(20, 1), requests(20, 2), requests(20, 10)
		if none != 1 || two <= one || ten != one+9*(two-one) {
			t.Errorf("%s: 0, 1, 2 and 10 stuck apps take %d, %d, %d and %d requests", way, none, one, two, ten)
		}
		if large := requests(300, 10); large != ten+morePages {
			t.Errorf("%s: ten stuck apps take %d requests among 20 apps, and %d among 300", way, ten, large)
		}
	}
}
