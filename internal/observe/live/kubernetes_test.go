package live

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func (c *cluster) addApp(namespace string, app kube.Fields) {
	c.t.Helper()
	app["metadata"] = kube.Fields{"name": app.String("metadata", "name"), "namespace": namespace, "ownerReferences": app.Get("metadata", "ownerReferences")}
	c.create("/apis/argoproj.io/v1alpha1/namespaces/"+namespace+"/applications", app)
}

func (c *cluster) addEvent(namespace string, e kube.Fields) {
	c.t.Helper()
	e.Map("involvedObject")["namespace"] = namespace
	c.create("/api/v1/namespaces/"+namespace+"/events", e)
}

func TestKubernetes(t *testing.T) {
	c := startCluster(t)
	for _, namespace := range []string{"argocd", "team", "accounts", "ledger", "uploads"} {
		c.create("/api/v1/namespaces", "metadata: {name: "+namespace+"}")
	}
	c.grantReading()
	c.await("the roles", func() bool {
		_, err := Stuck(t.Context(), c.as("tenant"))
		return err != nil && strings.Contains(err.Error(), "has no Argo CD")
	})
	c.installApplications()

	// Some scenarios share an app's name, so each app is named after its scenario.
	var want []model.Evidence
	for _, name := range testtool.ScenariosWithStatus(t) {
		app := scenario(t, name)
		app.Map("metadata")["name"] = name
		c.addApp("argocd", app)
		if !converges(t, name) {
			want = append(want, freshEvidence(app))
		}
	}
	slices.SortFunc(want, func(a, b model.Evidence) int { return strings.Compare(a.App, b.App) })
	// These sort first and fill more than a page.
	for i := range 260 {
		app := scenario(t, "wave-pvc-immediate")
		app.Map("metadata")["name"] = fmt.Sprint("a-healthy-", i)
		c.addApp("argocd", app)
	}

	t.Run("every stuck scenario is found, and no other", func(t *testing.T) {
		opts := c.as("reader")
		opts.Warn = func(message string) { t.Errorf("warned: %s", message) }
		got, err := Stuck(t.Context(), opts)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	})
	t.Run("an identity confined to one namespace and no events", func(t *testing.T) {
		found, err := Survey(t.Context(), c.as("tenant"))
		testtool.Must(t, err)
		stuck := slices.DeleteFunc(found.Apps, func(e model.Evidence) bool { return e.Recovered })
		missing := found.Snapshot.MissingPermissions()
		if diff := cmp.Diff(want, stuck); diff != "" || !slices.Contains(missing, "list events in namespace accounts") {
			t.Errorf("the missing permissions are %q\n%s", missing, diff)
		}
		if found.Snapshot.Absent(kube.Ref{Group: "apps", Kind: "Deployment", Namespace: "accounts", Name: "accounts"}) {
			t.Error("an object that may not be read is called absent")
		}
	})
	t.Run("events", func(t *testing.T) { testEvents(t, c) })
	t.Run("one app", func(t *testing.T) { testOneApp(t, c) })
	t.Run("refusals", func(t *testing.T) {
		for user, want := range map[string]string{"nobody": "403 Forbidden", "expired": "401 Unauthorized", "absent": `context "absent" does not exist`} {
			if _, err := Stuck(t.Context(), c.as(user)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", user, err, want)
			}
		}
	})
}

func testEvents(t *testing.T, c *cluster) {
	recent := later().Add(-time.Minute)
	old := time.Date(2026, 12, 21, 0, 0, 0, 0, time.UTC) // before the scenarios' operations began
	c.addEvent("accounts", event("Warning", "v1", "Pod", "accounts-7d9f8b6c5d-x2k4q", `Error: secret "accounts-db" not found`, recent))
	c.addEvent("accounts", event("Warning", "v1", "Pod", "accounts-7d9f8b6c5d-x2k4q", `Error: configmap "long-since-fixed" not found`, old))
	c.addEvent("accounts", event("Warning", "v1", "Pod", "accounts-api-7d9f8b6c5d-x2k4q", `Error: secret "of-another-app" not found`, recent))
	c.addEvent("ledger", event("Warning", "batch/v1", "Job", "ledger-migrate",
		`Error creating: pods "ledger-migrate-" is forbidden: error looking up service account ledger/migrator: serviceaccount "migrator" not found`, recent))
	unbound := event("Normal", "v1", "PersistentVolumeClaim", "uploads", "waiting for first consumer to be created before binding", recent)
	unbound["reason"] = "WaitForFirstConsumer"
	c.addEvent("uploads", unbound)
	c.addEvent("argocd", event("Warning", "argoproj.io/v1alpha1", "Application", "bad-image", `Sync operation to 1a2b3c4 failed: namespaces "old" not found`, old))
	c.addEvent("argocd", event("Warning", "argoproj.io/v1alpha1", "Application", "bad-image", "Sync operation to 1a2b3c4 failed: Operation terminated", recent))

	elsewhere := scenario(t, "wave-deployment-before-secret")
	elsewhere.Map("spec")["destination"] = kube.Fields{"name": "edge"}
	c.addApp("team", elsewhere)

	for name, want := range map[string]string{
		"wave-deployment-before-secret": "waiting-health Deployment accounts; secret Deployment accounts Secret accounts-db",
		"presync-needs-serviceaccount":  "waiting-hook Job ledger-migrate; service-account Job ledger-migrate ServiceAccount migrator",
		"wave-pvc-first-consumer":       "waiting-health PersistentVolumeClaim uploads; first-consumer PersistentVolumeClaim uploads",
		"bad-image":                     "progress-deadline Deployment reviews; terminated",
		"accounts":                      "waiting-health Deployment accounts",
	} {
		if got := describe(surveyed(t, c.as("reader"), name)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func testOneApp(t *testing.T, c *cluster) {
	twin := scenario(t, "wave-pvc-immediate")
	twin.Map("metadata")["name"] = "invalid-field"
	c.addApp("team", twin)
	opts := c.as("reader")
	if _, err := App(t.Context(), opts, "invalid-field"); err == nil || !strings.Contains(err.Error(), "namespace/name") {
		t.Errorf("a name in two namespaces gives %v", err)
	}
	if e, err := App(t.Context(), opts, "team/invalid-field"); err != nil || !e.Recovered {
		t.Errorf("the healthy twin gives %+v, %v", e, err)
	}
	opts.Namespace = "argocd"
	if e, err := App(t.Context(), opts, "invalid-field"); err != nil || describe(e) != "invalid Service pricing" {
		t.Errorf("the stuck twin gives %+v, %v", e, err)
	}
	for _, name := range []string{"absent", "", "../secrets", "a,metadata.name!=b"} {
		if _, err := App(t.Context(), opts, name); !errors.Is(err, ErrNotFound) {
			t.Errorf("App(%q) gives %v", name, err)
		}
	}
}

func TestAnAbsentKubeconfigIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	if _, err := Stuck(t.Context(), Options{Kubeconfig: path}); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}
